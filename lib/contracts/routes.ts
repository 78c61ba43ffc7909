import { z } from "zod";
import { breakdownSchema, changeBreakdownQuery } from "./breakdown";
import { changeQuery, changeRunsQuery, changeSchema, changesQuery } from "./changes";
import { pageOf, pageQuery } from "./common";
import {
  compareQuery,
  compareRunsQuery,
  comparisonSchema,
  evidenceQuery,
  jobComparisonSchema,
  placedRunSchema,
} from "./comparison";
import { errorDetailSchema, errorSchema, errorsQuery, subjectQuery, subjectRunsQuery } from "./errors";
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
import { runDetailSchema, runQuery, runSchema, runsQuery } from "./runs";
import { gridQuery, gridSchema, testDetailSchema, testSchema, testsQuery } from "./tests";

export interface Contract<Query extends z.ZodObject = z.ZodObject, Body extends z.ZodType = z.ZodType> {
  summary: string;
  /** The parameters of both the path and the query string. */
  query: Query;
  body: Body;
  /** It takes `format=csv`. */
  csv?: true;
}

const csv = true;
const runs = pageOf(runSchema);

/** Every read route under /api/v1. The handlers and the OpenAPI document are both made from this. */
export const ROUTES = {
  "/health": { summary: "Whether it can serve, and each source's last sync", query: z.object({}), body: healthSchema },
  "/jobs": { summary: "Every job, worst first", query: jobsQuery, body: pageOf(jobSchema) },
  "/jobs/{job}": { summary: "One job", query: jobQuery, body: jobSchema },
  "/jobs/{job}/runs": { summary: "A job's runs, newest first", query: runsQuery, body: runs, csv },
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
  "/compare": { summary: "A job before and after a time", query: compareQuery, body: jobComparisonSchema, csv },
  "/compare/runs": {
    summary: "Each run's side of that time, and why",
    query: compareRunsQuery,
    body: pageOf(placedRunSchema),
    csv,
  },
  "/compare/breakdown": {
    summary: "Errors, tests and durations before and after that time",
    query: compareQuery,
    body: breakdownSchema,
    csv,
  },
  "/changes": { summary: "The declared changes and their verdicts", query: changesQuery, body: pageOf(changeSchema) },
  "/changes/{id}": { summary: "One change, by its ID or as org/repo#N", query: changeQuery, body: changeSchema, csv },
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
  "/errors": {
    summary: "Errors in each job's last 30 days, costliest first",
    query: errorsQuery,
    body: pageOf(errorSchema),
    csv,
  },
  "/errors/{id}": { summary: "One error, over all stored runs", query: subjectQuery, body: errorDetailSchema },
  "/errors/{id}/runs": { summary: "The runs with an error, newest first", query: subjectRunsQuery, body: runs, csv },
  "/tests": {
    summary: "Tests that failed in each job's last 30 days: broken first, then costliest",
    query: testsQuery,
    body: pageOf(testSchema),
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
