"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { fetchReport } from "@/app/shell/api-client";
import { formatCount, plural } from "@/lib/base/format";
import { jobPath, withQuery, type Query } from "@/lib/contracts/links";
import { TestGrid } from "./test-grid";

function useGrid(job: string, query: Query) {
  return useQuery({
    queryKey: ["grid", job, query],
    queryFn: ({ signal }) => fetchReport<"/jobs/{job}/grid">(withQuery(`${jobPath(job)}/grid`, query), signal),
    placeholderData: keepPreviousData,
  });
}

/** Fetched after the page, since it can be many times its size. */
export function TestGridPanel({ job, query }: { job: string; query: Query }) {
  const { data: grid, error, refetch } = useGrid(job, query);
  if (error && !grid)
    return (
      <p role="alert">
        The grid could not be loaded: {error.message} <button onClick={() => void refetch()}>Try again</button>
      </p>
    );
  if (!grid) return <div className="grid-placeholder" role="status" aria-label="Loading the grid" />;
  if (grid.tests.length === 0)
    return (
      <p className="muted">
        {grid.passingTests > 0
          ? `None of the ${plural(grid.passingTests, "test")} failed in these runs.`
          : "These runs have no JUnit results."}
      </p>
    );
  return (
    <>
      <TestGrid job={job} grid={grid} />
      {grid.olderRuns > 0 && (
        <p className="small muted">
          These are the newest {formatCount(grid.runs.length)} runs. Choose earlier dates for the{" "}
          {formatCount(grid.olderRuns)} before them.
        </p>
      )}
    </>
  );
}
