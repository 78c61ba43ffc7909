import { Field, RangeFields } from "../components/fields";
import { Link } from "../components/link";
import { QueryForm } from "../components/query-form";
import type { View } from "./view";

/** The fields that people fill in to narrow a page. */
export const FILTERS = ["job", "from", "to", "at", "rows", "columns"];

/** Stands in for a page that its filters leave empty, and keeps their form so that they can be put right. */
export function NoMatch({ view, hasJob, message }: { view: View; hasJob: boolean; message: string }) {
  const others = Object.entries(view.fields).filter(([name]) => ![...FILTERS, "cursor"].includes(name));
  return (
    <section className="stack" data-problem>
      <h1>Nothing matches these filters</h1>
      <div className="card stack">
        <p role="alert">{message}</p>
        <QueryForm label="Job and dates">
          {hasJob && <Field view={view} name="job" label="Job" placeholder="Part of a name, or a glob" size={34} />}
          <RangeFields view={view} />
          {view.fields.at && <Field view={view} name="at" label="Compare at" size={26} />}
          {others.map(([name, value]) => (
            <input key={name} type="hidden" name={name} value={value} />
          ))}
          <button>Show</button>
          <Link href={view.href(Object.fromEntries(FILTERS.map((name) => [name, null])))}>Clear</Link>
        </QueryForm>
      </div>
    </section>
  );
}
