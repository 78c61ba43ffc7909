import { groupBy } from "@/lib/base/collections";
import { Problem } from "@/lib/base/problem";
import { HOUR } from "@/lib/base/time";
import { findListings, saveListings } from "../../store/sync-state";
import type { Pipeline, Project } from "./pipeline";

/** A pipeline can show in the listing a little after its time. */
const OVERLAP = HOUR;
/** How many pages are looked through for re-runs: by every sync, and now and then. */
const LOOK_BACK = { anonymous: { always: 1, sweep: 3 }, withToken: { always: 3, sweep: 30 } };
const SWEEP_EVERY = 6 * HOUR;
/** So many are listed before any is read. */
const PAGES_AT_ONCE = { anonymous: 1, withToken: 10 };
/** As many as the board draws beside a failing job. */
const NEWEST_OF_A_KIND = 14;
/** Failures go first only among so many neighbours, or a sync that stopped would leave pass rates far too low. */
const NEIGHBOURS = 100;
/** No job's name is empty. */
const STATE = "";

/** A span of time that is not listed yet. With no `to`, it reaches the present. */
type Gap = { from: number; to?: number; page?: number };

interface State<Own> {
  /** From here on, every pipeline is read, is waiting, or lies in a gap. */
  since: number;
  /** The time of the newest pipeline that was ever listed. */
  newestAt?: number;
  sweptAt: number;
  /** Newest first. */
  gaps: Gap[];
  waiting: Own[];
  /** The time and stamp of each pipeline that was read, and may be listed again. */
  read: Record<number, [at: number, stamp: string]>;
  jobs: string[];
}

/** Which of a project's pipelines are still to be listed and read. It is stored, so that any sync can stop anywhere. */
export class Backlog<Own extends Pipeline> {
  readonly jobs: Set<string>;
  private readonly waiting: Map<number, Own>;
  private readonly listedNow = new Set<number>();
  private readonly allowance: keyof typeof LOOK_BACK;

  private constructor(
    private readonly project: Project<Own>,
    private readonly scope: string,
    private readonly since: number,
    private readonly state: State<Own>,
  ) {
    this.jobs = new Set(state.jobs);
    this.waiting = new Map(state.waiting.map((pipeline) => [pipeline.id, pipeline]));
    this.allowance = project.hasToken ? "withToken" : "anonymous";
  }

  /** Forgetting a job's runs deletes its row, and then everything is listed again. */
  static async load<Own extends Pipeline>(project: Project<Own>, scope: string, since: number, isAfresh: boolean) {
    const rows = await findListings(scope);
    const stored = JSON.parse(rows.get(STATE)?.cursor ?? "null") as State<Own> | null;
    if (isAfresh || !stored?.jobs.every((job) => rows.has(job)))
      return new Backlog(project, scope, since, {
        since,
        sweptAt: Date.now(),
        gaps: [],
        waiting: [],
        read: {},
        jobs: [],
      });
    const left = stored.gaps.filter(({ to = Infinity }) => to >= since);
    const gaps = left.map((gap) => ({ ...gap, from: Math.max(gap.from, since) }));
    if (since < stored.since) gaps.push({ from: since, to: stored.since });
    const waiting = stored.waiting.filter(({ at, isActive }) => isActive || at >= since);
    // One sync with a later `since` must not make the next read the past again.
    const leavesHole =
      since > (stored.newestAt ?? 0) - OVERLAP ||
      stored.gaps.some(({ from }) => from < since) ||
      waiting.length < stored.waiting.length;
    const covered = leavesHole ? since : Math.min(since, stored.since);
    return new Backlog(project, scope, since, { ...stored, since: covered, gaps, waiting });
  }

  async save(): Promise<void> {
    const { newestAt = 0, read } = this.state;
    const oldest = newestAt - this.project.changesUnseenFor - OVERLAP;
    const cursor = JSON.stringify({
      ...this.state,
      waiting: [...this.waiting.values()],
      read: Object.fromEntries(Object.entries(read).filter(([, [at]]) => at >= oldest)),
      jobs: [...this.jobs],
    });
    const rows = [...this.jobs].map((job) => ({ job, since: null, cursor: null }));
    await saveListings(this.scope, [], [{ job: STATE, since: null, cursor }, ...rows]);
  }

  get hasUnlisted(): boolean {
    return this.state.gaps.length > 0;
  }

  /** Lists what is new, and as far back as re-runs are looked for. */
  async listNews(): Promise<void> {
    const { state, project, since } = this;
    const { newestAt } = state;
    const from = Math.max(since, newestAt === undefined ? 0 : newestAt - OVERLAP);
    const oldest = Math.max(since, from - project.changesUnseenFor);
    const isSweep = Date.now() - state.sweptAt >= SWEEP_EVERY;
    const lookBack = LOOK_BACK[this.allowance][isSweep ? "sweep" : "always"];
    if (newestAt !== undefined) for (const hidden of (await project.listHidden?.(from)) ?? []) this.add(hidden);

    const span: Gap = { from: oldest };
    const isNewsListed = () => span.to !== undefined && span.to < from;
    let isAtEnd = false;
    try {
      for (let pages = 0; !isAtEnd && pages < (isNewsListed() ? lookBack : PAGES_AT_ONCE[this.allowance]); pages++)
        isAtEnd = await this.listPage(span);
      if (isSweep) state.sweptAt = Date.now();
    } finally {
      if (!isAtEnd && span.to !== undefined && !isNewsListed()) state.gaps.unshift({ ...span, from });
    }
  }

  async listOlder(): Promise<void> {
    const { gaps } = this.state;
    for (let pages = 0; gaps[0] && pages < PAGES_AT_ONCE[this.allowance]; pages++)
      if (await this.listPage(gaps[0])) gaps.shift();
  }

  /** Narrows the span, and says whether nothing is left of it. Each page is asked for by time, since numbered pages
   * shift as pipelines start, and GitHub numbers only ten. */
  private async listPage(span: Gap): Promise<boolean> {
    const { items, hasMore } = await this.project.list(span.to, span.page ?? 1);
    const bringsNothing = items.every(({ id }) => this.listedNow.has(id));
    for (const pipeline of items) if (pipeline.at >= span.from) this.add(pipeline);
    const times = items.map(({ at }) => at);
    const oldest = Math.min(...times);
    // A time that is far ahead would hide all that comes before it.
    if (items.length > 0)
      this.state.newestAt = Math.max(this.state.newestAt ?? 0, Math.min(Math.max(...times), Date.now()));
    if (!hasMore || items.length === 0 || oldest < span.from) return true;
    if (oldest < (span.to ?? Infinity)) Object.assign(span, { to: oldest, page: 1 });
    else if (span.page! > 1 && bringsNothing)
      throw new Problem(
        "source-unavailable",
        `The listing of ${this.project.url} repeats itself, and would never end.`,
      );
    else span.page = (span.page ?? 1) + 1;
    return false;
  }

  private add(pipeline: Own): void {
    const { state } = this;
    this.listedNow.add(pipeline.id);
    if (pipeline.isIgnored) this.waiting.delete(pipeline.id);
    else if (state.read[pipeline.id]?.[1] !== pipeline.stamp || this.waiting.has(pipeline.id))
      this.waiting.set(pipeline.id, pipeline);
  }

  /** It was under way when an earlier sync listed it. */
  isOutdated({ id, isActive }: Own): boolean {
    return isActive && !this.listedNow.has(id);
  }

  noteRead({ id, at, stamp }: Own): void {
    this.waiting.delete(id);
    this.state.read[id] = [at, stamp];
  }

  /** The waiting pipelines, in parts. The first holds the newest of each kind, by which the board says what is failing. */
  inReadingOrder(isTried: (id: number) => boolean): Own[][] {
    const sorted = [...this.waiting.values()].filter(({ id }) => !isTried(id)).sort((a, b) => b.at - a.at);
    const placed = [...groupBy(sorted, ({ kind }) => kind).values()].flatMap((own) =>
      own.slice(0, NEWEST_OF_A_KIND).map((pipeline, place) => ({ pipeline, place })),
    );
    // The kinds take turns, so that a sync with few requests shows every job.
    const newest = new Set(placed.sort((a, b) => a.place - b.place).map(({ pipeline }) => pipeline));
    const rest = sorted.filter((pipeline) => !newest.has(pipeline));
    const parts = [[...newest]];
    while (rest.length > 0)
      parts.push(rest.splice(0, NEIGHBOURS).sort((a, b) => Number(b.hasFailed) - Number(a.hasFailed)));
    return parts;
  }
}
