import { z } from "zod";
import { pageOf, titled } from "@/app/shell/page-of";
import { shortPage } from "@/app/shell/paging";
import { name } from "@/lib/contracts/common";
import { placedRunsFilter, windowQuery } from "@/lib/contracts/comparison";
import { runsQuery } from "@/lib/contracts/runs";
import { gridQuery } from "@/lib/contracts/tests";
import { jobRangeAsOf } from "@/lib/reports/job/as-of";
import { getJobComparisonView } from "@/lib/reports/comparison/job-at-time-view";
import { getJobView } from "@/lib/reports/job/job-view";
import { JobAtTime } from "./job-at-time";
import { JobOverview } from "./job-overview";

const schema = z.object({
  ...runsQuery.shape,
  ...windowQuery,
  ...placedRunsFilter,
  ...shortPage(25),
  at: name.optional(),
  branch: name.optional(),
  rows: gridQuery.shape.rows,
  leg: gridQuery.shape.leg,
});

export const generateMetadata = titled(({ job }) => job!);

export default pageOf(schema, async (context, { at, asOf, side, ...query }, view) =>
  at === undefined ? (
    <JobOverview
      {...await getJobView(context, await jobRangeAsOf(context, { ...query, asOf }))}
      asOf={asOf}
      view={view}
    />
  ) : (
    <JobAtTime {...await getJobComparisonView(context, { ...query, at, asOf, side })} view={view} />
  ),
);
