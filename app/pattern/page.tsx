import { z } from "zod";
import { parseInput } from "@/lib/contracts/common";
import { patternQuery, type Pattern } from "@/lib/contracts/explore";
import { distinct } from "@/lib/base/collections";
import { errorPath, runPath, testPath } from "@/lib/contracts/links";
import { getPattern } from "@/lib/reports/failure/pattern";
import { Link } from "../components/link";
import { RunCell } from "../components/marks";
import { RunTable } from "../components/run-table";
import { Section } from "../components/section";
import { Table } from "../components/table";
import { pageOf } from "../shell/page-of";

export const metadata = { title: "Is it a pattern?" };

export default pageOf(z.object({ run: z.array(z.string()).default([]) }), async (context, picked) => {
  const pattern = distinct(picked.run).length > 1 ? await getPattern(context, parseInput(patternQuery, picked)) : null;
  return (
    <>
      <h1>{pattern?.summary ?? "Is it a pattern?"}</h1>
      {!pattern && <p className="muted">Go back and tick two or more runs. Every list of runs has boxes for it.</p>}
      {pattern && (
        <>
          <Shared noun="Error" rows={pattern.errors} runs={pattern.runs} pathOf={errorPath} />
          <Shared noun="Failed test" rows={pattern.tests} runs={pattern.runs} pathOf={testPath} />
          <Section title="The runs">
            <RunTable
              runs={pattern.runs}
              withJob={distinct(pattern.runs.map(({ job }) => job)).length > 1}
              empty=""
              more={[{ head: "No.", kind: "number", cell: (run) => pattern.runs.indexOf(run) + 1 }]}
            />
          </Section>
        </>
      )}
    </>
  );
});

function Shared({
  noun,
  rows,
  runs,
  pathOf,
}: {
  noun: string;
  rows: Pattern["errors"];
  runs: Pattern["runs"];
  pathOf(id: string): string;
}) {
  type Row = (typeof rows)[number];
  if (rows.length === 0) return null;
  return (
    <Section title={`${noun}s, the most shared first`}>
      <Table
        label={`${noun}s by run`}
        rows={rows}
        columns={[
          { head: noun, kind: "wide", cell: ({ id, title }) => <Link href={pathOf(id)}>{title || "(no name)"}</Link> },
          { head: "In", kind: "number", cell: ({ inRuns }) => `${inRuns.filter(Boolean).length} of ${runs.length}` },
          ...runs.map(({ job, buildId }, index) => ({
            head: (
              <Link href={runPath(job, buildId)} title={`Build ${buildId}`}>
                {index + 1}
              </Link>
            ),
            kind: "centred",
            cell: ({ inRuns }: Row) =>
              inRuns[index] && (
                <span role="img" aria-label="Yes">
                  <RunCell name="failed" />
                </span>
              ),
          })),
        ]}
      />
    </Section>
  );
}
