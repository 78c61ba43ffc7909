import { setTimeout as sleep } from "node:timers/promises";
import { plural } from "@/lib/base/format";
import { outboundFetch, proxyAdvice } from "@/lib/base/outbound";
import { DAY, MINUTE, SECOND } from "@/lib/base/time";
import { findUnsentNotices, setSlackDue } from "@/lib/db/notices";
import { mostPressingFirst } from "@/lib/domain/news/news";
import { slackMessages } from "@/lib/render/news/slack";

export const WEBHOOK_VARIABLE = "FLAKEPROOF_SLACK_WEBHOOK";

/** Slack takes one message a second. What is left after so many waits for the next sync. */
const PACE = { pause: SECOND, messages: 10 };
/** A sync waits this long for a rate limit to pass, and otherwise leaves the message to a later one. */
const SHORT_WAIT = 5 * SECOND;
const STALE_AFTER = 3 * DAY;
const TIME_TO_ANSWER = 10 * SECOND;

/** `retryIn` is absent if sending it again would not help. */
type Failure = { problem: string; retryIn?: number };

/** Sends the news that Slack has yet to get, and returns warnings. None of them quotes the address, which is a secret. */
export async function sendToSlack(
  webhook: string,
  base: string | undefined,
  timeout = TIME_TO_ANSWER,
): Promise<string[]> {
  const unsent = await findUnsentNotices();
  const now = Date.now();
  const stale = unsent.filter(({ toldAt }) => toldAt < now - STALE_AFTER);
  await setSlackDue(stale, null);
  const warnings =
    stale.length > 0 ? [`${plural(stale.length, "piece")} of news got too old for Slack. The feed has all.`] : [];
  // A rate limit holds for later news too.
  if (unsent.some(({ dueAt }) => dueAt > now)) return warnings;

  const due = unsent
    .filter(({ toldAt }) => toldAt >= now - STALE_AFTER)
    .sort((a, b) => a.toldAt - b.toldAt || mostPressingFirst(a.news, b.news) || (a.news.title < b.news.title ? -1 : 1));
  for (const [index, { text, notices }] of slackMessages(due, base).slice(0, PACE.messages).entries()) {
    if (index > 0) await sleep(PACE.pause);
    let failure = await post(webhook, text, timeout);
    if (failure?.retryIn && failure.retryIn <= SHORT_WAIT) {
      await sleep(failure.retryIn);
      failure = await post(webhook, text, timeout);
    }
    await setSlackDue(notices, failure?.retryIn === undefined ? null : Date.now() + failure.retryIn);
    if (!failure) continue;
    const fate =
      failure.retryIn === undefined
        ? `The message is not sent again, but the feed has its news. Check ${WEBHOOK_VARIABLE}.`
        : "The message is sent after a later sync.";
    return [...warnings, `${failure.problem} ${fate}`];
  }
  return warnings;
}

async function post(webhook: string, text: string, timeout: number): Promise<Failure | null> {
  const signal = AbortSignal.timeout(timeout);
  let response;
  try {
    response = await outboundFetch(webhook, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text, unfurl_links: false, unfurl_media: false }),
      redirect: "manual",
      signal,
    });
  } catch {
    const problem = signal.aborted
      ? "Slack did not answer in time."
      : `Slack could not be reached. ${proxyAdvice(webhook)}`;
    return { problem, retryIn: 0 };
  }
  const body = await response.text().catch(() => "");
  if (response.ok) return null;
  const { status, headers } = response;
  // Only a code of Slack's own is quoted, since a proxy's page may repeat the address.
  const problem = `Slack answered ${status}${/^[a-z_]{1,40}$/.test(body) ? ` ${body}` : ""}.`;
  if (status !== 429) return status >= 500 ? { problem, retryIn: 0 } : { problem };
  const wait = Number(headers.get("retry-after")) * SECOND;
  return { problem, retryIn: wait > 0 ? Math.min(wait, 60 * MINUTE) : SECOND };
}
