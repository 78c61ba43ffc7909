import type { ServerResponse } from "node:http";
import { problemResponse } from "@/app/api/problem";

/** Sends an answer that is made outside Next. */
export async function send(response: ServerResponse, answer: Response): Promise<void> {
  const body = Buffer.from(await answer.arrayBuffer());
  response.statusCode = answer.status;
  response.setHeaders(answer.headers).end(body);
}

export const sendProblem = (response: ServerResponse, status: number, code: string, detail: string): Promise<void> =>
  send(response, problemResponse(status, code, detail));
