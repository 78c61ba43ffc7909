import { verify } from "@octokit/webhooks-methods";
import { z } from "zod";
import { aliasedMatcher, wantsComments, type Config } from "@/lib/config";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { MAX_INT } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { parsePullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { parseJobLink } from "../sources/prow/address";
import type { Task } from "../work/task";

const eventSchema = z.object({
  repository: z.object({ full_name: z.string() }),
  target_url: z.string().nullish(),
  pull_request: z.object({ number: z.int().min(1).max(MAX_INT) }).optional(),
});

export function webhookSecret(): string {
  const secret = process.env.FLAKEPROOF_WEBHOOK_SECRET;
  if (secret) return secret;
  throw new Problem("writing-off", "The webhook is switched off. Start the server with FLAKEPROOF_WEBHOOK_SECRET set.");
}

/** The payload, if GitHub signed it. A hook sends a form unless it was set up to send JSON. */
export async function readDelivery(secret: string, headers: Headers, body: string): Promise<unknown> {
  const signature = headers.get("x-hub-signature-256");
  if (!body || !signature || !(await verify(secret, body, signature))) {
    throw new Problem("unauthorized", "The signature is missing or wrong. Give the hook the server's secret.");
  }
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
  try {
    return JSON.parse(isForm ? (new URLSearchParams(body).get("payload") ?? "") : body);
  } catch (cause) {
    throw new Problem("bad-input", "The payload is not JSON.", { cause });
  }
}

/** Where an event says to look. Nothing else in it is believed, so replays and events out of order do no harm. */
export function taskOfEvent(event: string | null, payload: unknown, config: Config): Task | null {
  const { repository, target_url: link, pull_request: pullRequest } = eventSchema.safeParse(payload).data ?? {};
  const pullNumbered = (number?: number) => parsePullName(`${repository?.full_name}#${number}`) ?? undefined;
  if (event === "pull_request") {
    const pull = pullNumbered(pullRequest?.number);
    const isWatched = config.changes.some(
      (change) => change.pull === pull?.pull && isSameRepo(change.repo, pull?.repo),
    );
    return pull && (isWatched || wantsComments(pull.repo, config)) ? { pull } : null;
  }
  const run = event === "status" && link ? parseJobLink(link, config.sources) : null;
  if (!run) return null;
  // The link only picks among the configured sources. It is never fetched.
  const source = config.sources.find(
    (source) => run.mayBeIn(source) && aliasedMatcher(source.jobs ?? [EVERY_JOB], config)(run.job),
  );
  return source ? { sync: { source: source.url, job: run.job }, pull: pullNumbered(run.pull) } : null;
}
