import { answerRead } from "@/app/api/answer-read";
import { errorResponse } from "@/app/api/problem";
import { originOf } from "@/app/shell/origin";
import { currentContext } from "@/lib/config/context";
import { feedAsAtom } from "@/lib/render/news/atom";
import { getFeed } from "@/lib/reports/news/feed";

export const dynamic = "force-dynamic";

export async function GET({ headers }: Request): Promise<Response> {
  try {
    const base = currentContext().config.publicUrl ?? originOf(headers);
    return answerRead(headers, feedAsAtom(await getFeed(), base), "application/atom+xml; charset=utf-8");
  } catch (error) {
    return errorResponse(error);
  }
}
