import { Fold } from "@/app/components/fold";
import { Preformatted, Section } from "@/app/components/section";
import type { ChangeReport } from "@/lib/contracts/changes";
import { formatDate, formatPercent, formatShare } from "@/lib/base/format";
import { DEFAULT_MAX_TIB, KETTLE_COST, stepsOf } from "@/lib/domain/run/kettle-query";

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
    <FromKettle dates={dates} {...stepsOf(commands)} />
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

function FromKettle({ dates, estimate, exporting }: { dates: string; estimate: string; exporting: string }) {
  return (
    <div className="stack">
      <p className="prose">
        Runs are missing from {dates}. Buckets keep about 90 days, but Kubernetes keeps older runs in BigQuery. Reading
        them takes a Google Cloud project, and <strong>can cost money</strong>: {KETTLE_COST} So this one query covers
        your other changes too.
      </p>
      <p className="prose">
        First, a free dry run shows whether you may read the table, and how many bytes it would bill:
      </p>
      <Preformatted>{estimate}</Preformatted>
      <p className="prose">
        Then, in the same shell, export and import. Above {DEFAULT_MAX_TIB} TiB, BigQuery refuses at no charge:
      </p>
      <Preformatted>{exporting}</Preformatted>
      <p className="prose muted">
        If that is too much, <code>flakeproof import --query --without-tests</code> prints a far cheaper query. Its runs
        count in pass rates, but cannot show whether they had an error.
      </p>
    </div>
  );
}
