import { errorResponse } from "@/app/api/problem";
import { readBody } from "@/app/api/read-body";
import { readDelivery, taskOfEvent, webhookSecret } from "@/ingest/github/webhook";
import { requestWork } from "@/ingest/work/task";
import { currentContext } from "@/lib/config/context";
import { LIMITS } from "@/lib/base/limits";
import { watchedConfig } from "@/lib/answers/watched";

export async function POST(request: Request): Promise<Response> {
  try {
    const secret = webhookSecret();
    const payload = await readDelivery(secret, request.headers, await readBody(request, LIMITS.webhookBytes));
    const task = taskOfEvent(request.headers.get("x-github-event"), payload, await watchedConfig(currentContext()));
    if (task) requestWork(task);
    return Response.json({ status: task ? "queued" : "ignored" }, { status: task ? 202 : 200 });
  } catch (error) {
    return errorResponse(error);
  }
}
