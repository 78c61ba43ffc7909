import { Fold } from "@/app/components/fold";
import { Preformatted, Section } from "@/app/components/section";
import type { ChangeReport } from "@/lib/contracts/changes";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";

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

export function MissingHistory({ from, to, blocksVerdict, commands }: NonNullable<ChangeReport["missingHistory"]>) {
  const dates = `${formatDate(from)} to ${formatDate(to)}`;
  const how = commands ? (
    <div className="stack">
      <p className="prose">
        Buckets keep about 90 days, but Kubernetes keeps older runs in BigQuery. With a Google Cloud project, these
        commands add those from {dates}:
      </p>
      <Preformatted>{commands}</Preformatted>
    </div>
  ) : (
    <p className="prose">
      Runs are missing from {dates}. If their bucket still has them, run <code>flakeproof sync --full</code> with no{" "}
      <code>since</code>; if you have a copy, <code>flakeproof sync DIRECTORY</code>.
    </p>
  );
  return blocksVerdict ? (
    <Section id="gap" title="Fill the gap to get a verdict">
      {how}
    </Section>
  ) : (
    <Fold title="Add the runs that are missing around the change">{how}</Fold>
  );
}
