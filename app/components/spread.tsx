import type { ReactNode } from "react";
import type { Page } from "@/lib/contracts/common";
import type { RunReport } from "@/lib/contracts/runs";
import type { Spread } from "@/lib/contracts/spread";
import type { Moment } from "@/lib/contracts/timeline";
import { formatCount, formatPart } from "@/lib/base/format";
import { jobPath, pullPath, runPath } from "@/lib/contracts/links";
import { SpreadChart } from "../charts/spread-chart";
import type { View } from "../shell/view";
import { Link, Outside } from "./link";
import { namerOf } from "./long-names";
import { PickableRuns } from "./run-table";
import { ScopeForm, scopeOf } from "./scope-form";
import { CsvLink, Facts, OnlyFailedTabs, Pager, Preformatted, Section } from "./section";
import { Table } from "./table";

const LISTED_PULLS = 20;

export function HitTable({ noun, rows }: { noun: string; rows: { href: string; title: string; hit: number }[] }) {
  const named = namerOf(rows.map(({ title }) => title));
  return (
    <Table
      label={`${noun}s`}
      rows={rows}
      empty={`No ${noun.toLowerCase()} is involved.`}
      columns={[
        { head: noun, kind: "wide", cell: ({ href, title }) => <Link href={href}>{named(title)}</Link> },
        { head: "Runs", kind: "number", cell: ({ hit }) => formatCount(hit) },
      ]}
    />
  );
}

interface Props {
  spread: Spread;
  runs: Page<RunReport>;
  /** Of this page, which is also that of its API route. */
  path: string;
  view: View;
  /** What the chart marks, such as a fix's merge. */
  moments?: Moment[];
  belowChart?: ReactNode;
  /** The error's tests, or the test's errors. */
  children: ReactNode;
}

/** When and where an error or a failing test was seen, with its text and its runs. */
export function SpreadDetail({
  spread: { timeline, byJob, pulls, variants, samples, triage },
  runs,
  path,
  view,
  moments,
  belowChart,
  children,
}: Props) {
  return (
    <>
      <section className="card stack">
        <SpreadChart timeline={timeline} moments={moments} />
        <ScopeForm view={view} unset={view.fields.recent ? "Each job's last 30 days" : "All stored runs"} />
      </section>
      {belowChart}
      <div className="columns">
        <Section title="Where" aside={triage && <Outside href={triage}>In Triage</Outside>}>
          <Table
            label="Jobs"
            rows={byJob}
            empty="It did not run in that job or those dates."
            columns={[
              {
                head: "Job",
                kind: "wide",
                cell: ({ job, testgrid }) => (
                  <>
                    <Link href={jobPath(job)}>{job}</Link>
                    {testgrid && (
                      <p className="small">
                        <Outside href={testgrid}>In TestGrid</Outside>
                      </p>
                    )}
                  </>
                ),
              },
              {
                head: "Runs hit",
                kind: "number",
                cell: ({ job, hit, runs }) =>
                  hit > 0 ? (
                    <Link href={view.href({ job, only: null }, "runs")}>{formatPart(hit, runs)}</Link>
                  ) : (
                    `0 of ${formatCount(runs)}`
                  ),
              },
            ]}
          />
          <Facts
            facts={{
              PRs: pulls.length > 0 && (
                <>
                  {pulls.slice(0, LISTED_PULLS).map(({ repo, pull, hit }, index) => (
                    <span key={`${repo}#${pull}`}>
                      {index > 0 && ", "}
                      {repo ? <Link href={pullPath(repo, pull)}>#{pull}</Link> : `#${pull}`}
                      {hit > 1 && <span className="muted"> ×{hit}</span>}
                    </span>
                  ))}
                  {pulls.length > LISTED_PULLS && ", and more"}
                </>
              ),
              Variants: variants
                .map(({ label, value, hit, runs }) => `${label}=${value} (${formatPart(hit, runs, "run")})`)
                .join(", "),
            }}
          />
        </Section>
        {children}
      </div>
      {samples.length > 0 && (
        <Section title="What it says">
          {samples.map(({ job, buildId, test, message }, index) => (
            <details key={`${job} ${buildId}`} open={index === 0}>
              <summary className="small">
                Build {buildId} of {job}
              </summary>
              <Preformatted>{message || "(no text)"}</Preformatted>
              <p className="small">
                <Link href={runPath(job, buildId)}>{test ?? "Outside any test"}</Link>
              </p>
            </details>
          ))}
        </Section>
      )}
      <Section
        id="runs"
        title={view.fields.recent ? "The runs that it hit in each job's last 30 days" : "The runs that it hit"}
        aside={<CsvLink path={`${path}/runs`} query={{ ...scopeOf(view), only: view.fields.only }} />}
      >
        <OnlyFailedTabs view={view} name="Those that it failed" />
        <PickableRuns runs={runs.items} withJob empty="There are none." />
        <Pager view={view} nextCursor={runs.nextCursor} section="runs" />
      </Section>
    </>
  );
}
