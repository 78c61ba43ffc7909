"use client";

import { parseInput } from "@/lib/contracts/common";
import { evidenceQuery, type Comparison } from "@/lib/contracts/comparison";
import { formatEvidence, formatShare } from "@/lib/base/format";
import { isProblem } from "@/lib/base/problem";
import { withQuery } from "@/lib/contracts/links";
import { compareBareCounts } from "@/lib/reports/comparison/compare-sides";
import { total } from "@/lib/stats/counts";
import { Field } from "../components/fields";
import { Link } from "../components/link";
import { VerdictStatus } from "../components/marks";
import { QueryForm } from "../components/query-form";
import { Section } from "../components/section";
import { Table } from "../components/table";
import { BeforeAndAfter, VerdictNotes, VerdictSentence } from "../components/verdict";
import { useStaticQuery } from "../shell/navigation";
import type { View } from "../shell/view";

/** It runs in the browser too, so that a static site has it. `target` is the pass rate that counts as reliable. */
export function Calculator({ target, fields }: { target: number; fields: View["fields"] }) {
  const { before, after } = { ...fields, ...Object.fromEntries(useStaticQuery() ?? []) };
  const typed = { before: before || "10/50", after: after || "2/2" };
  const view: View = { fields: typed, href: (changes) => withQuery("/evidence", { ...typed, ...changes }) };
  const result = calculate(target, typed);
  return (
    <>
      <div className="page-head quiet">
        <h1>What would these runs prove?</h1>
      </div>
      {typeof result !== "string" && <VerdictSentence {...result} className="lead" />}
      <div className="columns">
        <section className="card stack">
          <QueryForm label="Counts to compare">
            <Field view={view} name="before" label="Before: passed/runs" size={12} required />
            <Field view={view} name="after" label="After: passed/runs" size={12} required />
            <button>Calculate</button>
          </QueryForm>
          {typeof result === "string" ? (
            <p role="alert" className="failed">
              {result}
            </p>
          ) : (
            <>
              <BeforeAndAfter comparison={result} />
              <VerdictNotes notes={result.notes} />
            </>
          )}
          <details>
            <summary>How sure is this?</summary>
            <p>
              The evidence says how much better a real fix explains the runs than luck does. At 20 to 1 the job is
              called improved; at 1 to 5, not improved. Unlike a p-value, it may be checked after every run. It assumes
              a steady rate on each side. Real rates drift, so a change&apos;s own page also checks the job&apos;s
              history.
            </p>
          </details>
        </section>
        {typeof result !== "string" && <NextRuns target={target} comparison={result} view={view} />}
      </div>
    </>
  );
}

/** A slip in the form is shown beside it, so that it can be put right. */
function calculate(target: number, typed: object): Comparison | string {
  try {
    return compareBareCounts(
      target,
      parseInput(evidenceQuery, typed, (key) => (key === "before" ? "Before" : "After")),
    );
  } catch (error) {
    if (!isProblem(error, "bad-input")) throw error;
    return error.message;
  }
}

function NextRuns({ target, comparison, view }: { target: number; comparison: Comparison; view: View }) {
  const { before, after, evidence } = comparison;
  const leaning = evidence.regressed > evidence.improved ? "regressed" : "improved";
  const next = (name: string, passed: number, failed: number) => ({
    name,
    ...compareBareCounts(target, { before, after: { passed: after.passed + passed, failed: after.failed + failed } }),
  });
  const futures = [
    next("One pass", 1, 0),
    next("Two passes", 2, 0),
    next("Five passes", 5, 0),
    next("Ten passes", 10, 0),
    next("One failure", 0, 1),
    next("Two failures", 0, 2),
  ];
  return (
    <Section title="And after the next runs?">
      <Table
        label="The verdict after further runs"
        rows={futures}
        columns={[
          {
            head: "Next",
            kind: "wraps",
            cell: (future) => (
              <Link href={view.href({ after: `${future.after.passed}/${total(future.after)}` })}>{future.name}</Link>
            ),
          },
          { head: "After", kind: "number", cell: (future) => formatShare(future.after) },
          { head: `For ${leaning}`, kind: "number", cell: ({ evidence }) => formatEvidence(evidence[leaning]) },
          { head: "Verdict", kind: "trend wraps", cell: (future) => <VerdictStatus {...future} /> },
        ]}
      />
    </Section>
  );
}
