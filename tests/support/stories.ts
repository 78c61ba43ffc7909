import { DAY, toIso } from "@/lib/base/time";
import { describeError } from "@/lib/domain/failure/describe-error";
import { runAt } from "./stored-runs";

export const REPO = "acme/widget";
const TODAY = Math.floor(Date.now() / DAY) * DAY;
/** Days from today, so that the jobs are as live as a user's. */
export const iso = (days) => toIso(Math.round(TODAY + days * DAY));

export const ERROR = "the operator is not ready";
export const REWORDED = "webhook certificate was never issued";
export const idOf = (message) => describeError(message).id;

const fatesOf = (error, reworded) => ({
  P: { tests: { boots: null, upgrades: null } },
  E: { tests: { boots: null, upgrades: error } },
  R: { tests: { boots: null, upgrades: reworded } },
  O: { tests: { boots: "the disk is full", upgrades: null } },
  S: { failureText: "no cluster could be leased", failureKind: "outside" },
  K: { tests: { boots: null } },
  A: { result: "aborted" },
  X: { result: "error" },
});

/** A run every so many days. `P` passed; `E` has the error, and `R` another in the same test; `O` failed another test;
 * `S` died in set-up; `K` skipped the error's test; `A` was aborted, and `X` ended in error. */
export const runs = (
  firstDay,
  letters,
  { job = "ci-e2e", every = 1, error = ERROR, reworded = REWORDED, ...fields } = {},
) =>
  [...letters].map((letter, index) => {
    const at = Date.parse(iso(firstDay + index * every));
    const fate = fatesOf(error, reworded)[letter];
    return runAt(job, at, { at, minutes: 1, repo: REPO, branch: "main", synthetic: false, ...fate, ...fields });
  });
