import { IncomingMessage, ServerResponse, type OutgoingHttpHeaders } from "node:http";
import { Socket } from "node:net";
import { isRead } from "./headers";
import { sendRead, sendWrongMethod } from "./send";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Has Next answer a request under /api, and adds what every route there has in common. */
export async function answerApi(next: Handler, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, headers } = request;
  // HEAD needs the body to give the same ETag as GET. Node leaves it unsent.
  if (method === "HEAD") request.method = "GET";
  request.headers = { ...headers, "accept-encoding": "identity" };
  const refuse = async () => sendWrongMethod(response, method, await allowedMethods(next, request));
  // Next fails on this one, where it should refuse it.
  if (method === "TRACE") return refuse();
  const body = await holdBack(next, request, response);
  if (!body) return;
  // Next's own refusals have no body: 405, or 400 for a method that it has never heard of.
  if ([400, 405].includes(response.statusCode) && body.length === 0) return refuse();
  if (isRead(method)) await sendRead(headers, response, body);
  else response.end(body);
}

/** Lets Next set the status and headers, but sends nothing. Gives the body, or `null` if the client left first. */
function holdBack(next: Handler, request: IncomingMessage, response: ServerResponse): Promise<Buffer | null> {
  const { write, end, writeHead, flushHeaders } = response;
  const chunks: Uint8Array[] = [];
  function keep(chunk: unknown) {
    if (typeof chunk === "string") chunks.push(Buffer.from(chunk));
    else if (chunk instanceof Uint8Array) chunks.push(chunk);
  }
  return new Promise((resolve, reject) => {
    const release = () => Object.assign(response, { write, end, writeHead, flushHeaders });
    Object.assign(response, {
      flushHeaders() {},
      writeHead(statusCode: number, ...rest: (string | OutgoingHttpHeaders | undefined)[]) {
        for (const [name, value] of Object.entries(rest.find((part) => typeof part === "object") ?? {}))
          if (value !== undefined) response.setHeader(name, value);
        return Object.assign(response, { statusCode });
      },
      write: (chunk: unknown) => (keep(chunk), true),
      end: (chunk: unknown) => (keep(chunk), resolve(Buffer.concat(chunks)), release()),
    });
    response.once("close", () => resolve(null));
    next(request, response).catch((error: unknown) => (release(), reject(error)));
  });
}

/** Next names a route's methods only in its answer to OPTIONS. */
async function allowedMethods(next: Handler, { url, headers }: IncomingMessage): Promise<string> {
  const question = new IncomingMessage(new Socket());
  Object.assign(question, { method: "OPTIONS", url, headers: { host: headers.host } }).push(null);
  const answer = new ServerResponse(question);
  await holdBack(next, question, answer);
  answer.emit("close");
  return String(answer.getHeader("allow") ?? "");
}
