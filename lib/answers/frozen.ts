import { shortHash } from "@/lib/base/hash";
import { distinct } from "@/lib/base/collections";
import type { Change, Config } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import { wasKnownBy, type Run } from "@/lib/domain/run/run";
import { JUDGE_VERSION } from "@/lib/judge/rules";

const KEY_LENGTH = 5;

const keyOf = (...facts: unknown[]) => shortHash(facts).slice(0, KEY_LENGTH);
const keysIn = (token: string): string[] => token.split("-")[1]?.match(new RegExp(`.{${KEY_LENGTH}}`, "g")) ?? [];
/** Every link lists the rules that it was copied under. */
const RULES_KEY = keyOf("rules", JUDGE_VERSION);

export const isFromEarlierRules = (token: string | undefined): boolean =>
  token !== undefined && !keysIn(token).includes(RULES_KEY);

/** What a pasted link may go on showing. A config has no dates, so the link itself lists the declarations that held. */
export class Freeze {
  /** The time up to which stored facts are shown. */
  readonly storedBy: number;
  private readonly keys: ReadonlySet<string> | null;
  private newestSeen = 0;
  private lookedBackFrom: number | undefined;
  private readonly keysSeen = [RULES_KEY];

  /** With no token, everything is kept. */
  constructor(
    private readonly given: string | undefined,
    private readonly asOf: number | undefined,
  ) {
    this.storedBy = given === undefined ? Infinity : parseInt(given.split("-")[0]!, 36);
    this.keys = given === undefined ? null : new Set(keysIn(given));
  }

  get isFrozen(): boolean {
    return this.keys !== null;
  }

  /** The `frozen` parameter that keeps just what was kept so far. It changes only when those facts do. */
  get token(): string {
    const parts = [this.newestSeen.toString(36), distinct(this.keysSeen).sort().join("")];
    return this.given ?? parts.concat(this.lookedBackFrom?.toString(36) ?? []).join("-");
  }

  /** The moment whose recent past alone is compared, if there is one. A link holds it, since its PR may get an earlier run
   * or come to be watched. */
  looksBackFrom(moment: number | undefined): number | undefined {
    const held = this.given?.split("-")[2];
    return this.isFrozen ? (held ? parseInt(held, 36) : undefined) : (this.lookedBackFrom = moment);
  }

  keepsStored(storedAt: number | null): boolean {
    if ((storedAt ?? 0) > this.storedBy) return false;
    this.newestSeen = Math.max(this.newestSeen, storedAt ?? 0);
    return true;
  }

  /** A run with no result is left out of a frozen view, since it would vanish from it on getting one. */
  keepsRun(run: Pick<Run, "at" | "finishedAt" | "outcome" | "storedAt">): boolean {
    const { outcome, storedAt } = run;
    if (!wasKnownBy(run, this.asOf)) return false;
    return outcome === "running" || outcome === "lost" ? !this.isFrozen : this.keepsStored(storedAt);
  }

  private keepsDeclared(...facts: unknown[]): boolean {
    const key = keyOf(...facts);
    const isKept = this.keys?.has(key) ?? true;
    if (isKept) this.keysSeen.push(key);
    return isKept;
  }

  /** The change as it was known. GitHub may tell of its merge, or of a cherry-pick, long after the fact. */
  change(change: Change): Change {
    return {
      ...this.landing(change, "own"),
      backports: change.backports
        ?.filter(
          ({ branch, openedAt = 0 }) => openedAt <= (this.asOf ?? Infinity) && this.keepsDeclared("backport", branch),
        )
        .map((backport) => this.landing(backport, backport.branch)),
      baselines: change.baselines?.filter((baseline) => this.keepsDeclared("baseline", baseline.job)),
    };
  }

  private landing<Own extends Landing>(landing: Own, role: string): Own {
    const { mergedAt, revert } = landing;
    const wasMerged = mergedAt === undefined || this.keepsDeclared("merge", role);
    return {
      ...landing,
      ...(!wasMerged && { mergedAt: undefined, commit: undefined }),
      revert: revert && this.keepsDeclared("revert", revert.pull) ? revert : undefined,
    };
  }

  /** The other changes, notes and outages that were declared then, of those that `concerns` picks by their jobs,
   * and the other fixes for the same error. */
  config(
    config: Config,
    isOtherFix: (change: Change) => boolean,
    concerns: (declared: { jobs?: string[] }) => boolean,
  ): Config {
    const landingsOf = ({ mergedAt, backports = [] }: Change) => [mergedAt, ...backports.map((one) => one.mergedAt)];
    return {
      ...config,
      changes: config.changes
        .filter((change) => concerns(change) || isOtherFix(change))
        .flatMap((change) => {
          const [own, ...picks] = landingsOf(change).map((at) => at !== undefined && this.keepsDeclared(change.id, at));
          return own ? { ...change, backports: change.backports?.filter((_, index) => picks[index]) } : [];
        }),
      notes: config.notes.filter((note) => concerns(note) && this.keepsDeclared("note", note.at)),
      outages: config.outages.filter((outage) => concerns(outage) && this.keepsDeclared(outage.from, outage.to)),
    };
  }
}
