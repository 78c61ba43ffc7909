import pMap from "p-map";
import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { shortHash } from "@/lib/base/hash";
import { maskSecrets } from "@/lib/base/mask";
import { isProblem, messageOf, Problem } from "@/lib/base/problem";
import { oneLine } from "@/lib/base/text";
import { isFarFuture } from "@/lib/base/time";
import { writeTransaction } from "@/lib/db/client";
import { labelsOf } from "@/lib/domain/run/labels";
import { RULES_VERSION } from "@/lib/domain/run/run-record";
import { labelsFromName } from "@/lib/domain/run/variants";
import { jobInProject } from "../../store/job-names";
import { findKnownRuns, type KnownRun } from "../../store/known-runs";
import { UploadedTwins } from "../../upload/twins";
import type { Intake, Selection } from "../source";
import { OutOfRequests, statusOf } from "./api";
import { Backlog } from "./backlog";
import { oncePer } from "./once";
import type { Attempt, Pipeline, Project } from "./pipeline";
import { readAttempt } from "./read-attempt";

const PIPELINES_AT_ONCE = 4;
/** Past so many failures in a row, the system is down, and the rest can wait for the next sync. */
const GIVE_UP = 12;
/** Marks the fingerprint of a run that was read without a token, and so may lack its log and its tests. */
const ANONYMOUS = " anonymous";

/** One sync of one project: lists its pipelines, and reads the attempts that are new or have changed. */
export class ProjectSync<Own extends Pipeline> {
  private readonly tried = new Set<number>();
  private readonly seen = new Set<string>();
  private readonly unread: unknown[] = [];
  private readonly uploads: UploadedTwins;
  private failuresInARow = 0;
  /** Why no further pipeline is begun. */
  private stop: unknown;

  constructor(
    private readonly project: Project<Own>,
    private readonly home: string,
    private readonly selection: Selection,
    private readonly intake: Intake,
    private readonly synthetic: boolean,
  ) {
    this.uploads = new UploadedTwins(project.url, home);
  }

  async run(): Promise<void> {
    const { project, intake } = this;
    const { full, since = 0, signal, onWarning } = intake.options;
    if (!project.hasToken) onWarning(project.tokenAdvice);
    const variants = intake.config.variants.map(({ job, otherwise }) => [job?.source, otherwise]);
    const rules = [this.selection.patterns, project.hasToken, variants, RULES_VERSION];
    const backlog = await Backlog.load(project, `${this.home} ${shortHash(rules)}`, since, full);
    try {
      if (!(await project.isPublic())) await intake.notePrivate();
      for (const job of backlog.jobs) intake.job(job);
      await backlog.listNews();
      await this.readWaiting(backlog);
      while (backlog.hasUnlisted) {
        await backlog.listOlder();
        await this.readWaiting(backlog);
      }
    } catch (error) {
      if (backlog.hasUnlisted) intake.runsFound++;
      intake.isPaused = error instanceof OutOfRequests;
      throw signal.aborted ? signal.reason : error;
    } finally {
      await backlog.save();
    }
    if (this.unread.length > 0) {
      const what = `${plural(this.unread.length, "pipeline")} of ${project.url} could not be read`;
      throw new Problem("source-unavailable", `${what}. ${messageOf(this.unread[0])} The next sync tries again.`);
    }
  }

  private async readWaiting(backlog: Backlog<Own>): Promise<void> {
    const { intake } = this;
    const parts = backlog.inReadingOrder((id) => this.tried.has(id));
    // Until its jobs are listed, a pipeline counts as one run.
    intake.runsFound += parts.flat().length;
    for (const part of parts) {
      const visits = await pMap(part, (listed) => this.visit(listed, backlog), { concurrency: PIPELINES_AT_ONCE });
      await intake.flush();
      const isStored = ({ job, buildId }: Attempt) => !intake.job(job).notStored.has(buildId);
      await this.uploads.absorb(isStored);
      for (const job of intake.jobs.keys()) backlog.jobs.add(job);
      for (const visit of visits) if (visit?.attempts.every(isStored)) backlog.noteRead(visit.pipeline);
      if (this.stop) throw this.stop;
      await backlog.save();
      this.project.isPressing = false;
    }
  }

  /** Gives the pipeline and its runs if, once those are written, nothing more is to be had from it. */
  private async visit(listed: Own, backlog: Backlog<Own>) {
    if (this.stop) return undefined;
    const { project, intake } = this;
    this.tried.add(listed.id);
    try {
      const pipeline = backlog.isOutdated(listed) ? await project.refresh(listed) : listed;
      const all = pipeline ? await pMap(await project.listAttempts(pipeline), this.named, { concurrency: 1 }) : [];
      for (const tries of groupBy(all, ({ job, labels }) => JSON.stringify([job, labels])).values())
        tries
          .sort((a, b) => a.startedAt - b.startedAt)
          .forEach((one, index) => (one.placedAt = tries[0]!.startedAt + index));
      const attempts = all.filter((attempt) => this.isWanted(attempt));
      await this.uploads.match(all);
      let isSettled = !pipeline?.isActive;
      intake.runsFound += attempts.length - 1;
      for (const [job, own] of groupBy(attempts, (attempt) => attempt.job)) {
        intake.job(job);
        const known = await findKnownRuns(job, own);
        for (const attempt of own) isSettled = (await this.take(attempt, known.get(attempt.buildId))) && isSettled;
      }
      if (attempts.length === 0) this.failuresInARow = 0;
      return isSettled ? { pipeline: pipeline ?? listed, attempts } : undefined;
    } catch (error) {
      if (!this.noteFailure(error)) this.unread.push(error);
      return undefined;
    }
  }

  private isWanted({ job, names, startedAt }: Attempt): boolean {
    return [job, ...names].some(this.selection.matches) && !isFarFuture(startedAt, Date.now());
  }

  /** Says whether the run is as it will stay. */
  private async take(attempt: Attempt, known: KnownRun | undefined): Promise<boolean> {
    const { project, intake } = this;
    const whole = shortHash([attempt.result, attempt.finishedAt, attempt.labels]);
    const fingerprint = project.hasToken ? whole : whole + ANONYMOUS;
    const isSame =
      known?.settled && known.rulesVersion >= RULES_VERSION && [whole, fingerprint].includes(known.fingerprint!);
    const isRepeat = this.seen.has(attempt.buildId);
    this.seen.add(attempt.buildId);
    if (isRepeat || this.uploads.standsFor(attempt) || (isSame && !intake.options.full && !this.uploads.has(attempt))) {
      intake.runsDone++;
      if (!isRepeat) intake.counts.unchanged++;
      return attempt.result !== null;
    }
    try {
      if (this.stop) throw this.stop;
      const uploaded = await this.uploads.read(attempt, known?.id);
      const record = await readAttempt(attempt, { bucket: this.home, fingerprint }, uploaded);
      await intake.store({ ...record, synthetic: this.synthetic });
      this.uploads.noteRead(attempt);
      this.failuresInARow = 0;
      return record.stored!.settled;
    } catch (error) {
      if (this.noteFailure(error)) throw error;
      intake.noteFailed(attempt, error);
      return false;
    }
  }

  /** Says whether the sync has to stop. */
  private noteFailure(error: unknown): boolean {
    const isFutile =
      error instanceof OutOfRequests ||
      !isProblem(error) ||
      isProblem(error, "unauthorized", "bad-config") ||
      statusOf(error) === 401 ||
      this.intake.options.signal.aborted;
    if (isFutile || ++this.failuresInARow >= GIVE_UP) this.stop ??= error;
    return this.stop !== undefined;
  }

  private readonly nameOf = oncePer((key: string) => {
    const [job, workflow] = JSON.parse(key) as [string, string | null];
    return writeTransaction((db) => jobInProject(db, { job, workflow: workflow ?? undefined }, this.home));
  });

  /** With the name that it is stored under, and the labels that the config reads from its names. */
  private readonly named = async (attempt: Attempt): Promise<Attempt> => {
    const variants = attempt.names.map((name) => labelsFromName(this.intake.config.variants, "job", name));
    return {
      ...attempt,
      job: await this.nameOf(JSON.stringify([maskSecrets(oneLine(attempt.job)), attempt.workflow])),
      labels: labelsOf(Object.entries(Object.assign({}, ...variants, attempt.labels))),
    };
  };
}
