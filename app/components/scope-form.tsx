import type { ReactNode } from "react";
import type { Query } from "@/lib/contracts/links";
import { isStatic } from "@/lib/contracts/site/site";
import type { View } from "../shell/view";
import { Field, KeptField, RangeFields } from "./fields";
import { Link } from "./link";
import { QueryForm } from "./query-form";

export const scopeOf = ({ fields: { job, group, from, to, recent } }: View): Query => ({
  job,
  group,
  from,
  to,
  recent,
});

/** Leads from a list's count of failed runs to just those, on a page that would otherwise cover all stored runs. */
export const sameRuns = (scope: Query): Query => ({
  ...scope,
  recent: scope.from || scope.to ? null : (scope.recent ?? "all"),
  only: "failed",
});

/** Narrows a page to a job and to dates. `unset` says what it covers otherwise. */
export function ScopeForm({ view, unset, children }: { view: View; unset: string; children?: ReactNode }) {
  const { job, group, from, to, recent } = view.fields;
  // A static site has no form, but must still say what the page covers.
  if (isStatic())
    return (
      <p className="inline small muted">
        {job ? `Only ${job}. ${unset}.` : `${unset}.`}
        {job && <Link href={view.href({ job: null })}>Show every job</Link>}
      </p>
    );
  return (
    <QueryForm label="Job and dates">
      <Field
        view={{ ...view, fields: { job: view.typedJob ?? job } }}
        name="job"
        label="Job"
        placeholder="Part of a name, or a glob"
        size={34}
      />
      <RangeFields view={view} />
      <KeptField view={view} name="group" />
      <KeptField view={view} name="asOf" />
      {children}
      <button>Show</button>
      {(job || group || from || to || recent || view.fields.q) && (
        <Link href={view.href({ job: null, group: null, q: null, from: null, to: null, recent: null })}>Clear</Link>
      )}
      {group && <span className="small muted">Only {group}.</span>}
      {!from && !to && <span className="small muted">{unset}</span>}
    </QueryForm>
  );
}
