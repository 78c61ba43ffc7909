import { z } from "zod";
import { answerRead } from "@/app/api/answer-read";
import { errorResponse } from "@/app/api/problem";
import { originOf } from "@/app/shell/origin";
import { currentContext } from "@/lib/config/context";
import { fieldsOf, groupQuery, parseInput, refuseStrayFields } from "@/lib/contracts/common";
import { feedAsAtom } from "@/lib/render/news/atom";
import { getFeed } from "@/lib/reports/news/feed";

export const dynamic = "force-dynamic";

const feedQuery = z.object(groupQuery);

export async function GET({ headers, url }: Request): Promise<Response> {
  try {
    const { searchParams } = new URL(url);
    refuseStrayFields(searchParams, feedQuery.shape);
    const context = currentContext();
    const feed = await getFeed(context, parseInput(feedQuery, fieldsOf(feedQuery, searchParams)));
    const base = context.config.publicUrl ?? originOf(headers);
    return answerRead(headers, feedAsAtom(feed, base), "application/atom+xml; charset=utf-8");
  } catch (error) {
    return errorResponse(error);
  }
}
