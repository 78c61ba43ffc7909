import { DAY } from "@/lib/base/time";
import type { Memory, News, Situation } from "@/lib/domain/news/news";
import {
  newsOfError,
  newsOfFailing,
  newsOfOutage,
  newsOfRecovery,
  newsOfRegression,
} from "@/lib/render/words/news-words";

/** A job that goes on failing for this long after an outage has a trouble of its own. */
const AFTERMATH = DAY;

/** A test near the bar comes and goes, and is told again only after this long. */
const REGRESSION_IS_KNOWN = 14 * DAY;

/** What tells an event from a backlog, such as a first sync, an import, or an error under a new ID. */
export interface Freshness {
  /** Whether the last look had the job's runs. */
  isKnown(job: string): boolean;
  /** The errors that no run had at the last look. */
  freshErrors: ReadonlySet<string>;
  /** The errors whose state the runs of the last look already gave. */
  settledErrors: ReadonlySet<string>;
  /** The time up to which the last look had runs. */
  seenUntil: number;
}

/** Equal keys mean the same event. */
export interface Event {
  key: unknown[];
  news: News;
}

const overlaps = (a: Memory["outages"][number], b: Memory["outages"][number]) => a.from <= b.to && b.from <= a.to;

/** What has happened since the last look. An outage stands for the failures and new errors within it. */
export function detectNews(
  situation: Situation,
  last: Memory,
  freshness: Freshness,
): { events: Event[]; memory: Memory } {
  const { isKnown, freshErrors, settledErrors, seenUntil } = freshness;
  const { outages, followed } = situation;
  const { events, streaks } = detectStreaks(situation, last, freshness);

  for (const outage of outages) {
    const isNews = outage.jobs.some(isKnown) && outage.to > seenUntil - AFTERMATH;
    if (isNews && !last.outages.some((told) => overlaps(told, outage)))
      events.push({ key: ["outage", outage.from], news: newsOfOutage(outage) });
  }
  const heldErrors: string[] = [];
  for (const error of situation.newErrors) {
    const { id, firstAt, lastAt } = error;
    const isInOutage = outages.some(
      ({ from, to, errorIds }) => firstAt >= from && firstAt <= to && errorIds.includes(id),
    );
    // A job that is followed already can still get older runs, from an import or a sync that was cut short.
    const isFresh = freshErrors.has(id) && lastAt > seenUntil - AFTERMATH;
    if (isInOutage || !(isFresh || last.heldErrors?.includes(id))) continue;
    if (error.isOfOnePull) heldErrors.push(id);
    else events.push({ key: ["new", id], news: newsOfError("new", error) });
  }
  for (const error of followed) {
    const { id, state, lastAt } = error;
    if ((state === "gone" || state === "returned") && state !== last.states[id] && !settledErrors.has(id))
      events.push({ key: [state, id, lastAt], news: newsOfError(state, error) });
  }

  const worseTests = Object.fromEntries(
    Object.entries(last.worseTests ?? {}).filter(([, at]) => at > seenUntil - REGRESSION_IS_KNOWN),
  );
  for (const regression of situation.regressions) {
    const { tests, jobs } = regression;
    if (last.worseTests && jobs.every(isKnown) && !tests.some(({ id }) => id in last.worseTests!))
      events.push({ key: ["regression", tests[0]!.id, seenUntil], news: newsOfRegression(regression) });
    for (const { id } of tests) worseTests[id] = seenUntil;
  }

  // An outage's ends move as its runs arrive, and it may drop out of sight for a look.
  const earlier = last.outages.filter(
    (told) => told.to > seenUntil - 31 * DAY && !outages.some((one) => overlaps(told, one)),
  );
  // An error that came back does not come back again when a PR for it is opened and then closed.
  const states = Object.fromEntries(
    followed.map(({ id, state }) => [id, state === "fixing" && last.states[id] === "returned" ? "returned" : state]),
  );
  return {
    events,
    memory: {
      streaks,
      states,
      heldErrors,
      worseTests,
      outages: [...earlier, ...outages.map(({ from, to }) => ({ from, to }))],
    },
  };
}

function detectStreaks({ jobs, outages }: Situation, last: Memory, { isKnown }: Freshness) {
  const events: Event[] = [];
  const streaks: Memory["streaks"] = {};
  for (const job of jobs) {
    const { key, failing } = job;
    const before = isKnown(job.job) ? last.streaks[key] : { since: Infinity, isHeld: false, kind: undefined };
    // A job that had no results and now fails has something new to tell, and so has the reverse.
    const isOtherKind = failing !== null && before?.kind !== undefined && before.kind !== failing.kind;
    const wasTold = before !== undefined && !before.isHeld && !isOtherKind;
    if (failing) {
      const isInOutage = outages.some(
        ({ from, to, jobs: hit }) =>
          failing.since >= from && failing.since <= to && failing.lastAt <= to + AFTERMATH && hit.includes(job.job),
      );
      const isHeld = !wasTold && (isInOutage || (job.isFlapping && failing.runs === 1));
      streaks[key] = { since: failing.since, isHeld, kind: failing.kind };
      if (!wasTold && !isHeld)
        events.push({ key: [failing.kind, key, failing.since], news: newsOfFailing(job, failing) });
    } else if (wasTold) {
      const at = job.passes.find((pass) => pass > before.since);
      if (at !== undefined)
        events.push({ key: ["recovered", key, at], news: newsOfRecovery(job, at, job.stoppedTests) });
    }
  }
  return { events, streaks };
}
