import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { messageOf } from "@/lib/base/problem";
import { shorten } from "@/lib/base/text";
import { SECOND } from "@/lib/base/time";
import { answerRead } from "@/app/api/answer-read";
import { currentSite } from "@/lib/contracts/site/site";
import { withoutBase } from "./base-path";
import { isReadPreflight, openReadsToOtherOrigins, setSecurityHeaders } from "./headers";
import { isReadByPerson, log } from "@/lib/base/log";
import { Metrics } from "./metrics";
import type { Handler } from "./next";
import { rateLimiter } from "./rate-limit";
import { isRoutine, METRICS, methodsOf, routeFinder } from "./routes";
import { send, sendProblem } from "./send";

/** What nginx logs for a client that left before its answer. */
const CLIENT_LEFT = 499;
const MAX_LOGGED_PATH = 500;

/** Everything that is done for a request before and after Next. */
export function createListener(packageRoot: string, next: Handler): RequestListener {
  const routeOf = routeFinder(packageRoot);
  const checkRate = rateLimiter(process.env);
  const metrics = new Metrics();

  async function answer(request: IncomingMessage, response: ServerResponse, path: string, route: string) {
    const isApi = path.startsWith("/api/");
    setSecurityHeaders(request, response);
    if (isApi) openReadsToOtherOrigins(request, response);
    if (isApi && isReadPreflight(request)) return void response.writeHead(204).end();

    const refusal = isRoutine(route) ? null : await checkRate(request);
    if (refusal) {
      const { limit, retryAfterSeconds } = refusal;
      response.setHeader("retry-after", retryAfterSeconds);
      const detail = `This address is over the limit of ${limit} requests a minute. Try again in ${retryAfterSeconds} s.`;
      return sendProblem(response, 429, "rate-limited", detail);
    }
    if (!isDecodable(path))
      return sendProblem(response, 400, "bad-input", "The address has a broken escape. Write a percent sign as %25.");
    const allowed = methodsOf(route);
    if (!allowed.includes(request.method!)) {
      const list = allowed.join(", ");
      response.setHeader("allow", list);
      return sendProblem(
        response,
        405,
        "wrong-method",
        `This route does not take ${request.method}. It takes ${list}.`,
      );
    }
    if (route === METRICS) {
      const headers = new Headers(request.headers as Record<string, string>);
      return send(response, answerRead(headers, await metrics.text(), metrics.contentType));
    }
    return next(request, response);
  }

  return (request, response) => {
    const startedAt = performance.now();
    request.url = withoutBase(request.url ?? "", currentSite().base);
    const { method = "", url } = request;
    // The query is never logged, since people paste anything into it.
    const path = URL.parse(url.startsWith("/") ? `http://host${url}` : url)?.pathname ?? "";
    const route = routeOf(path);
    response.once("close", () => {
      const status = response.writableFinished ? response.statusCode : CLIENT_LEFT;
      const ms = performance.now() - startedAt;
      metrics.noteRequest(method, route, status, ms / SECOND);
      const entry = { method, path: shorten(path, MAX_LOGGED_PATH), route, status, ms: Math.round(ms) };
      const isNoise = isReadByPerson || (status < 500 && (isRoutine(route) || route === METRICS));
      log[isNoise ? "debug" : "info"](entry, `${method} ${entry.path} ${status}`);
    });
    answer(request, response, path, route).catch((error: unknown) => {
      log.error({ err: error }, messageOf(error));
      if (response.headersSent) response.destroy();
      else void sendProblem(response, 500, "internal", "The server could not answer. Its log says why.");
    });
  };
}

/** Next answers 500 to a path that cannot be decoded. */
function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}
