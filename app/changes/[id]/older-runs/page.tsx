import { Link } from "@/app/components/link";
import { Preformatted } from "@/app/components/section";
import { pageOf } from "@/app/shell/page-of";
import { changeQuery } from "@/lib/contracts/changes";
import { changePath } from "@/lib/contracts/links";
import { DEFAULT_MAX_TIB, KETTLE_COST, stepsOf } from "@/lib/domain/run/kettle-query";
import { getChangeReport } from "@/lib/reports/change/changes";
import { missingRunsInWords } from "@/lib/render/words/change-words";

export const metadata = { title: "Add older runs" };

export default pageOf(changeQuery.pick({ id: true }), async (context, query) => {
  const { id, title, missingHistory: missing } = await getChangeReport(context, query);
  return (
    <section className="stack">
      <h1>Add the runs that are missing around a change</h1>
      <p className="prose">
        {missing ? missingRunsInWords(missing) : "No runs are missing"}, around{" "}
        <Link href={changePath(id)}>{title}</Link>.
      </p>
      {missing?.commands && <FromKettle {...stepsOf(missing.commands)} />}
      {missing && !missing.commands && (
        <p className="prose">
          If their bucket still has them, run <code>flakeproof sync --full</code> with no <code>since</code>; if you
          have a copy, <code>flakeproof sync DIRECTORY</code>.
        </p>
      )}
    </section>
  );
});

function FromKettle({ estimate, exporting }: { estimate: string; exporting: string }) {
  return (
    <>
      <p className="prose">
        Buckets keep about 90 days, but Kubernetes keeps older runs in BigQuery. Reading them takes a Google Cloud
        project, and <strong>can cost money</strong>: {KETTLE_COST} So this one query covers your other changes too.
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
    </>
  );
}
