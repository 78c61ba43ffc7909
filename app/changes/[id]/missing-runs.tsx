import { Link } from "@/app/components/link";
import type { ChangeReport } from "@/lib/contracts/changes";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";
import { olderRunsPath } from "@/lib/contracts/links";
import { missingRunsInWords } from "@/lib/render/words/change-words";

/** What is known of the change's jobs that have no stored run. */
export function NotStored({ change, claims }: { change: ChangeReport; claims: ChangeReport["claims"] }) {
  const baselines = change.comparisons.length === 0 ? change.baselines : [];
  if (claims.length + baselines.length === 0) return null;
  return (
    <section className="card stack muted">
      {baselines.map(({ job, from, to, source, ...counts }) => (
        <p key={job}>
          No run of <code>{job}</code> is stored. As recorded from {source}, {formatShare(counts)} passed from{" "}
          {formatDate(from)} to {formatDate(to)}.
        </p>
      ))}
      {claims.map(({ job, rate, note }, index) => (
        <p key={index}>
          No run of <code>{job}</code> is stored. It was claimed to pass {formatPercent(rate)} of the time
          {note && ` (${note})`}, which is not counted.
        </p>
      ))}
    </section>
  );
}

export function MissingHistory({ id, missingHistory: missing }: ChangeReport) {
  if (!missing) return null;
  return (
    <p id="gap" className={missing.blocksVerdict ? "prose" : "small muted"}>
      {missingRunsInWords(missing)}.{" "}
      <Link href={olderRunsPath(id)}>{missing.blocksVerdict ? "Add them to get a verdict" : "How to add them"}</Link>
    </p>
  );
}
