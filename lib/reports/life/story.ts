import type { Context } from "@/lib/config/context";
import type { LeadingFix, Story, StoryEvent } from "@/lib/contracts/life";
import { pullUrl } from "@/lib/contracts/links";
import { distinct } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import { findTracker, type Tracker } from "@/lib/db/github/issues";
import { findJobs } from "@/lib/db/jobs";
import { isFailing } from "@/lib/domain/failure/state";
import { eventsOf, type Issue } from "@/lib/domain/issue/issue";
import { lacksFix, leadingFixOf, listedPullOf, type Fix } from "./error-fixes";
import { reportGitHubKnowledge } from "./github-knowledge";
import type { Life } from "./lives";

type Event = Pick<StoryEvent, "kind" | "text"> & Partial<Omit<StoryEvent, "at">> & { at: number };

/** An error's life as dated events, with the branches that still wait for its fix. */
export async function reportStory(context: Context, life: Life, asOf?: number): Promise<Story> {
  const { courses, issues, fixes } = life;
  const tracker = await findTracker();
  const jobIds = new Set(courses.map(({ jobId }) => jobId));
  const jobs = (await findJobs()).filter(({ id }) => jobIds.has(id));
  const synthetic = jobs.some((job) => job.synthetic);
  const events: Event[] = [
    ...courses.map(({ firstAt: at, job, branch }, index): Event => {
      const [kind, verb] =
        index === 0 ? (["first-seen", "First seen in"] as const) : (["spread", "Spread to"] as const);
      return { at, kind, job, branch, text: `${verb} ${job}${onBranch(branch)}` };
    }),
    ...issues.linked.flatMap(issueEvents),
    ...fixes.flatMap((fix) => [...pullEvents(fix, tracker, synthetic), ...verdictEvents(fix)]),
    ...returnAfterClosing(life),
  ];
  return {
    story: events
      .filter(({ at }) => at <= (asOf ?? Infinity))
      .sort((a, b) => a.at - b.at)
      .map(reportEvent),
    lastSeenEver: toIso(courses.reduce((last, { lastAt }) => Math.max(last, lastAt), 0)),
    failingIn: distinct(courses.filter(isFailing).map(({ job }) => job)),
    fix: reportLeadingFix(life),
    unfixedBranches: distinct(courses.flatMap(({ branch }) => branch ?? [])).filter((branch) =>
      lacksFix(branch, fixes),
    ),
    github: await reportGitHubKnowledge(
      context,
      jobs.some(({ repo }) => repo === null) ? undefined : jobs.map(({ repo }) => repo!),
    ),
  };
}

export const reportEvent = ({ at, ...event }: Event): StoryEvent => ({
  ...{ at: toIso(at), job: null, branch: null, change: null, number: null, url: null },
  ...event,
});

function reportLeadingFix(life: Life): LeadingFix | null {
  const fix = leadingFixOf(life);
  if (!fix) return null;
  const { id, title, pull = null } = fix.change;
  return { change: id, title, pull, before: fix.runs?.overall.before ?? null, after: fix.runs?.overall.after ?? null };
}

const onBranch = (branch: string | null | undefined) => (branch ? ` on ${branch}` : "");

function issueEvents(issue: Issue): Event[] {
  const { number, url, title, openedAt } = issue;
  return [
    { at: openedAt, kind: "issue-opened", number, url, text: `Issue #${number} opened: ${title}` },
    ...eventsOf(issue, Infinity).map(({ at, open }): Event => {
      const verb = open ? "reopened" : "closed";
      return { at, kind: `issue-${verb}`, number, url, text: `Issue #${number} ${verb}` };
    }),
  ];
}

function pullEvents({ change }: Fix, tracker: Tracker, synthetic: boolean): Event[] {
  return [change, ...(change.backports ?? [])].flatMap((landing, index) => {
    const { branch = null, pull, revert } = landing;
    const listed = listedPullOf(change, landing, tracker);
    const name = `${index === 0 ? "Fix" : "Cherry-pick"}${pull ? ` #${pull}` : ""}`;
    const event = (kind: Event["kind"], at: number | null | undefined, text: string, number = pull): Event[] => {
      const url = number ? pullUrl({ repo: change.repo ?? null, synthetic }, number) : null;
      return at == null ? [] : [{ at, kind, text, branch, change: change.id, number: number ?? null, url }];
    };
    return [
      ...event("fix-opened", listed?.openedAt, `${name} opened${index === 0 ? `: ${change.title}` : ` for ${branch}`}`),
      ...event("fix-merged", landing.mergedAt ?? listed?.mergedAt, `${name} merged${onBranch(branch)}`),
      ...event(
        "fix-reverted",
        revert?.mergedAt,
        `${name} reverted${onBranch(branch)} by #${revert?.pull}`,
        revert?.pull,
      ),
    ];
  });
}

/** When a fix was shown to work, and when its error was first seen in spite of it. */
export function verdictEvents({ change, runs, standing }: Fix): Event[] {
  if (!runs) return [];
  const name = change.pull ? `#${change.pull}` : `"${change.title}"`;
  const { relapse } = runs;
  // A verdict that the runs alone would give is withheld where the error's tests stopped running.
  const goneAt = standing && !standing.isImproved && !relapse ? null : runs.goneAt;
  const events: Event[] = [];
  if (goneAt !== null)
    events.push({ at: goneAt, kind: "gone", change: change.id, text: `The runs show that ${name} worked` });
  if (relapse) {
    const text = `Seen in ${relapse.job}${onBranch(relapse.branch)}, in a run that has ${name}`;
    events.push({ ...relapse, kind: "returned", change: change.id, text });
  }
  return events;
}

function returnAfterClosing({ issues: { closedAt }, fixes, courses }: Life): Event[] {
  if (closedAt === null || fixes.some(({ standing }) => standing)) return [];
  const [first] = courses
    .flatMap(({ job, branch, hitsSince }) => hitsSince(closedAt + 1).map(({ at }) => ({ at, job, branch })))
    .sort((a, b) => a.at - b.at);
  if (!first) return [];
  return [
    { ...first, kind: "returned", text: `Seen in ${first.job}${onBranch(first.branch)} after its issue was closed` },
  ];
}
