import pRetry from "p-retry";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { oneLine, shorten } from "@/lib/base/text";
import { SECOND } from "@/lib/base/time";
import { githubProblem, statusOf } from "@/lib/github/client";
import { nameOfCredentials } from "@/lib/github/credentials";

const RETRIES = 2;

export interface Patience {
  /** How long a transfer may take, besides the time for its size. */
  transferTimeout?: number;
  firstRetryDelay?: number;
}

/** Repeats work whose failure may pass. `permission` is what the token needs for it, for the message of a refusal. */
export function retrying<T>(work: () => Promise<T>, patience: Patience, permission = "contents: write"): Promise<T> {
  return pRetry(() => work().catch((cause: unknown) => Promise.reject(explained(cause, permission))), {
    retries: RETRIES,
    minTimeout: patience.firstRetryDelay ?? SECOND,
    shouldRetry: ({ error }) => isProblem(error, "source-unavailable"),
  });
}

function explained(cause: unknown, permission: string): Problem {
  if (isProblem(cause)) return cause;
  const status = statusOf(cause);
  if (status === undefined)
    return new Problem("source-unavailable", `The transfer broke off (${systemCodeOf(cause) ?? messageOf(cause)}).`, {
      cause,
    });
  const problem = githubProblem(cause);
  if (problem.code !== "source-refused" || status === 401) return problem;
  const said = shorten(oneLine(messageOf(cause)).replace(/ - https?:\S+$/, ""), 200);
  const advice = `Check the repo's name, and that ${nameOfCredentials()} has the permission "${permission}" there.`;
  return new Problem("source-refused", `GitHub answered ${status} (${said}). ${advice}`, { cause });
}

/** Puts what was tried before a Problem's message, and what became of the data after it. */
export const inWords =
  (before: string, after: string) =>
  (cause: unknown): never => {
    throw isProblem(cause) ? new Problem(cause.code, `${before} ${cause.message} ${after}`, { cause }) : cause;
  };
