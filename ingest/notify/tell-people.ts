import { webUrl } from "@/lib/base/text";
import { currentContext } from "@/lib/config/context";
import { withLease } from "@/lib/db/lease";
import { lookForNews } from "./look";
import { sendToSlack, WEBHOOK_VARIABLE } from "./slack";

/** After a sync: puts what has happened in the feed, sends it to Slack, and returns warnings. */
export function tellPeople(): Promise<string[]> {
  const given = process.env[WEBHOOK_VARIABLE]?.trim();
  const webhook = webUrl(given);
  return withLease("news", async () => {
    const context = currentContext();
    await lookForNews(context, Boolean(given));
    if (webhook) return sendToSlack(webhook, context.config.publicUrl);
    return given ? [`${WEBHOOK_VARIABLE} is not a web address. Set it to the whole URL that Slack gave.`] : [];
  });
}
