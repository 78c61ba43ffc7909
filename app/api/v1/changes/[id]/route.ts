import { errorResponse } from "@/app/api/problem";
import { readRoute } from "@/app/api/read-route";
import { requireToken } from "@/app/api/write-guard";
import { withdrawChange } from "@/ingest/github/declare";
import { changeAsMarkdown } from "@/lib/render/markdown/change";
import { getChangeReport } from "@/lib/reports/change/changes";
import { comparisonRow } from "@/lib/render/csv";

export const GET = readRoute("/changes/{id}", getChangeReport, {
  csv: ({ comparisons }) => comparisons.map(comparisonRow),
  markdown: changeAsMarkdown,
});

export async function DELETE(request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  try {
    requireToken(request);
    await withdrawChange((await params).id);
    return new Response(null, { status: 204 });
  } catch (error) {
    return errorResponse(error);
  }
}
