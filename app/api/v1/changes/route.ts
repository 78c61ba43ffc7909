import { errorResponse } from "@/app/api/problem";
import { readRoute } from "@/app/api/read-route";
import { readBody } from "@/app/api/read-body";
import { requireToken } from "@/app/api/write-guard";
import { declareChange } from "@/ingest/github/declare";
import { currentContext } from "@/lib/config/context";
import { changeSchema } from "@/lib/contracts/changes";
import { LIMITS } from "@/lib/base/limits";
import { changePath } from "@/lib/contracts/links";
import { getChangeReport, listChanges } from "@/lib/reports/change/changes";

export const GET = readRoute("/changes", listChanges);

export async function POST(request: Request): Promise<Response> {
  try {
    requireToken(request);
    const { id, isNew } = await declareChange(await readBody(request, LIMITS.declarationBytes));
    const change = changeSchema.parse(await getChangeReport(currentContext(), { id }));
    return Response.json(change, { status: isNew ? 201 : 200, headers: { location: `/api/v1${changePath(id)}` } });
  } catch (error) {
    return errorResponse(error);
  }
}
