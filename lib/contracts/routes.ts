import { z } from "zod";
import { boardQuery, boardSchema, branchQuery, branchSchema } from "./board";
import { breakdownSchema, changeBreakdownQuery } from "./breakdown";
import { changeQuery, changeRunsQuery, changeSchema, changesQuery, changeTextQuery } from "./changes";
import { asOfQuery, crossJobPageOf, name, pageOf, pageQuery } from "./common";
import {
  compareQuery,
  compareRunsQuery,
  comparisonSchema,
  evidenceQuery,
  jobComparisonSchema,
  placedRunSchema,
} from "./comparison";
import { errorDetailSchema, errorsQuery, errorsSchema, subjectQuery, subjectRunsQuery } from "./errors";
import {
  patternQuery,
  patternSchema,
  runDurationSchema,
  searchQuery,
  searchSchema,
  variantRunsQuery,
  variantsQuery,
  variantsSchema,
} from "./explore";
import { healthSchema } from "./health";
import { changePointSchema, changePointsQuery, jobQuery, jobSchema, jobsQuery } from "./jobs";
import { badgeSchema, chartQuery, chartSchema, digestQuery, digestSchema } from "./pasting";
import { pullQuery, pullSchema } from "./pulls";
import { regressionsSchema } from "./regressions";
import { runDetailSchema } from "./run-detail";
import { runQuery, runSchema, runsQuery } from "./runs";
import { gridQuery, gridSchema, testDetailSchema, testsQuery, testsSchema } from "./tests";

export interface Contract<Query extends z.ZodObject = z.ZodObject, Body extends z.ZodType = z.ZodType> {
  summary: string;
  /** The parameters of both the path and the query string. */
  query: Query;
  body: Body;
  /** It takes `format=csv`. */
  csv?: true;
  /** It is an image, unless `format=json` is given. */
  svg?: true;
}

export function formatsOf({ csv, svg }: Contract) {
  return (["svg", "json", "csv", "markdown"] as const).filter(
    (format) => ({ svg, json: true, csv, markdown: !svg })[format],
  );
}

export function formatQueryOf(contract: Contract) {
  const formats = formatsOf(contract);
  const note = contract.csv && "A list as CSV holds every page, unless limit is given.";
  return z.object({
    format: z.enum(formats).default(formats[0]!).meta({ description: note }),
    links: z.enum(["here"]).optional().meta({ description: "With no publicUrl, links lead to this request's host." }),
  });
}

const [csv, svg] = [true, true] as const;
const at = { at: name.meta({ description: "One of the job's build IDs, or a time in ISO 8601." }) };
const runs = crossJobPageOf(runSchema);

/** Every read route under /api/v1. The handlers and the OpenAPI document are both made from this. */
export const ROUTES = {
  "/health": { summary: "Whether it can serve, and each source's last sync", query: z.object({}), body: healthSchema },
  "/board": { summary: "What is failing now, what is new, and what came back", query: boardQuery, body: boardSchema },
  "/regressions": {
    summary: "The tests that got worse in the last 7 days",
    query: boardQuery,
    body: regressionsSchema,
  },
  "/branches/{branch}": {
    summary: "A branch's latest results and open errors, for a release",
    query: branchQuery,
    body: branchSchema,
  },
  "/jobs": { summary: "Every job, worst first", query: jobsQuery, body: crossJobPageOf(jobSchema) },
  "/jobs/{job}": { summary: "One job", query: jobQuery.extend(asOfQuery), body: jobSchema },
  "/jobs/{job}/runs": { summary: "A job's runs, newest first", query: runsQuery, body: pageOf(runSchema), csv },
  "/jobs/{job}/runs/{buildId}": { summary: "One run and its tests", query: runQuery, body: runDetailSchema, csv },
  "/jobs/{job}/changepoints": {
    summary: "Where a job's pass rate shifted, oldest first",
    query: changePointsQuery,
    body: pageOf(changePointSchema),
  },
  "/jobs/{job}/durations": {
    summary: "How long each run took, newest first",
    query: jobQuery.extend(pageQuery),
    body: pageOf(runDurationSchema),
  },
  "/jobs/{job}/grid": { summary: "Tests by runs, failing rows first", query: gridQuery, body: gridSchema },
  "/evidence": { summary: "The verdict on counts alone", query: evidenceQuery, body: comparisonSchema, csv },
  "/compare": {
    summary: "A job before and after a time",
    query: compareQuery.extend(at),
    body: jobComparisonSchema,
    csv,
  },
  "/compare/runs": {
    summary: "Each run's side of that time, and why",
    query: compareRunsQuery.extend(at),
    body: pageOf(placedRunSchema),
    csv,
  },
  "/compare/breakdown": {
    summary: "Errors, tests and durations before and after that time",
    query: compareQuery.extend(at),
    body: breakdownSchema,
    csv,
  },
  "/changes": { summary: "The declared changes and their verdicts", query: changesQuery, body: pageOf(changeSchema) },
  "/changes/{id}": {
    summary: "One change, by its ID or as org/repo#N",
    query: changeTextQuery,
    body: changeSchema,
    csv,
  },
  "/changes/{id}/chart.svg": {
    summary: "The before/after chart of one of a change's jobs, as an image that needs nothing else",
    query: chartQuery,
    body: chartSchema,
    svg,
  },
  "/changes/{id}/runs": {
    summary: "Each run's side of a change, and why",
    query: changeRunsQuery,
    body: pageOf(placedRunSchema),
    csv,
  },
  "/changes/{id}/breakdown": {
    summary: "Errors, tests and durations before and after a change",
    query: changeBreakdownQuery,
    body: breakdownSchema,
    csv,
  },
  "/pulls/{org}/{repo}/{number}": {
    summary: "Whose fault a PR's failures are, and its verdict. As Markdown, the comment's text",
    query: pullQuery,
    body: pullSchema,
  },
  "/digest": { summary: "A week, for a team meeting", query: digestQuery, body: digestSchema },
  "/badges/jobs/{job}": {
    summary: "A badge of a job's pass rate",
    query: z.object({ job: name }),
    body: badgeSchema,
    svg,
  },
  "/badges/changes/{id}": {
    summary: "A badge of a change's verdict",
    query: changeQuery.extend({ job: name.optional() }),
    body: badgeSchema,
    svg,
  },
  "/errors": {
    summary: "Errors in each job's last 30 days, costliest first",
    query: errorsQuery,
    body: errorsSchema,
    csv,
  },
  "/errors/{id}": {
    summary: "One error, over all stored runs",
    query: subjectQuery,
    body: errorDetailSchema,
  },
  "/errors/{id}/runs": { summary: "The runs with an error, newest first", query: subjectRunsQuery, body: runs, csv },
  "/tests": {
    summary: "Tests that failed in each job's last 30 days: broken first, then costliest",
    query: testsQuery,
    body: testsSchema,
    csv,
  },
  "/tests/{id}": { summary: "One test, over all stored runs", query: subjectQuery, body: testDetailSchema },
  "/tests/{id}/runs": {
    summary: "The runs in which a test failed or was flaky, newest first",
    query: subjectRunsQuery,
    body: runs,
    csv,
  },
  "/pattern": { summary: "The errors and failed tests that some runs share", query: patternQuery, body: patternSchema },
  "/variants": {
    summary: "Pass rates by label, and for two labels together",
    query: variantsQuery,
    body: variantsSchema,
  },
  "/variants/runs": { summary: "The runs with some labels, newest first", query: variantRunsQuery, body: runs, csv },
  "/search": {
    summary: "Finds error text, tests, jobs, PRs, builds and Prow links",
    query: searchQuery,
    body: searchSchema,
  },
} as const satisfies Record<string, Contract>;

export type RoutePath = keyof typeof ROUTES;
export type QueryOf<Path extends RoutePath> = z.output<(typeof ROUTES)[Path]["query"]>;
export type BodyOf<Path extends RoutePath> = z.output<(typeof ROUTES)[Path]["body"]>;
