import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const PATH = "/services/T0001/B0001/s3cretT0ken";

/** Slack's incoming webhook, until the test ends. `messages` holds the text of each that it accepted. Each entry of
 * `faults` spoils one request: `[status, body, headers]`, "hang", or "drop" for a connection that is cut. */
export async function startSlack() {
  const slack = { url: "", messages: [], faults: [], requests: 0, lastAt: 0 };
  const server = createServer(async (request, response) => {
    const answer = (status, body, headers = {}) => response.writeHead(status, headers).end(body);
    const payload = await readText(request)
      .then(JSON.parse)
      .catch(() => null);
    slack.requests++;
    const fault = slack.faults.shift();
    if (fault === "hang") return;
    if (fault === "drop") return request.socket.destroy();
    if (fault) return answer(...fault);
    if (request.url !== PATH) return answer(404, "no_service");
    const isJson = request.method === "POST" && request.headers["content-type"] === "application/json";
    if (!isJson || !payload?.text) return answer(400, "invalid_payload");
    if (Date.now() - slack.lastAt < 1000) return answer(429, "rate_limited", { "retry-after": "1" });
    slack.lastAt = Date.now();
    slack.messages.push(payload.text.slice(0, 40_000));
    answer(200, "ok");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  slack.url = `http://127.0.0.1:${server.address().port}${PATH}`;
  return slack;
}
