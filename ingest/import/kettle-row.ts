import { z } from "zod";
import { isProwBuildId } from "@/lib/domain/run/build-id";
import { formatCount } from "@/lib/base/format";
import { LIMITS } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { deckRunUrl, parseProwPath } from "@/lib/domain/run/prow-path";
import { orderingTime } from "@/lib/domain/run/run";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { isGinkgoName } from "@/lib/domain/run/test-identity";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/base/text";
import { isStorableTime, parseTime } from "@/lib/base/time";
import { cleanName, type JUnitCase } from "../parse/junit-case";
import { readTests } from "../parse/merge-tests";
import { PROW_FILES, type ProwFiles } from "../parse/prow-json";
import { describeProwRun } from "../parse/prow-run";
import { importedFailure, parseImported, type DeckOf } from "./imported-run";

/** A smaller number is no time of a run, but may be a date written as 20260318. Zero stands for none. */
const EARLIEST = Date.UTC(2001, 0);

/** Each export writes the same column differently: as itself, as a string, as null, or not at all. */
const column = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional());
const text = column(z.string());
const flag = column(z.union([z.boolean(), z.stringbool()], "is neither true nor false"));
const time = column(
  z.union([z.number(), z.string()]).transform((value, context) => {
    const milliseconds = parseTime(String(value)) ?? Math.round(Number(value) * 1000);
    if (!isStorableTime(milliseconds) || (milliseconds > 0 && milliseconds < EARLIEST))
      context.addIssue(
        `${JSON.stringify(shorten(String(value), 40))} is neither Unix seconds nor a time written year first`,
      );
    return milliseconds;
  }),
);

const rowSchema = z.object({
  path: text,
  job: text,
  number: column(z.union([z.string(), z.int().transform(String)]).catch("")),
  started: time,
  finished: time,
  result: text,
  passed: flag,
  repo_commit: text,
  repos: column(z.unknown()),
  metadata: column(z.array(z.object({ key: text, value: column(z.unknown()) })).catch([])),
  tests_run: column(z.coerce.number().optional().catch(undefined)),
  test: column(
    z.array(
      z.object({
        name: text,
        time: column(z.coerce.number().min(0).optional().catch(undefined)),
        failed: flag,
        failure_text: text,
      }),
    ),
  ),
});

/** One of Kettle's BigQuery rows as a run. Throws a Problem, worded to follow the row's place, if it is not one. */
export function parseKettleRow(value: unknown, deckOf: DeckOf): RunRecord {
  const refuse = (why: string) => new Problem("bad-input", why);
  const row = parseImported(rowSchema, value, "bad-input");
  const [, bucket, path = ""] = /^gs:\/\/([^/]+)\/(.+?)\/*$/.exec(oneLine(row.path ?? "").trim()) ?? [];
  const place = parseProwPath(path);
  const job = shorten(oneLine(place.job ?? row.job?.trim().replace(/^pr:/, "") ?? ""), 500);
  const buildId = place.buildId ?? row.number ?? "";
  if (!job || !isProwBuildId(buildId)) throw refuse("names no run: it needs a path, or a job and a whole number");
  if ((row.test?.length ?? 0) > LIMITS.casesPerRun)
    throw refuse(`is over the limit of ${formatCount(LIMITS.casesPerRun)} testcases`);

  const facts = describeProwRun(job, place, asProwFiles(row));
  const at = orderingTime({ buildId, ...facts });
  if (facts.result === null)
    throw refuse(row.result?.trim() ? "is a run that has not finished" : "has neither a result nor a passed column");
  if (at === null) throw refuse("has neither a started nor a finished column");
  const { tests, failureText } = readTests([(row.test ?? []).map(asCase)]);
  for (const test of tests) test.classname = "";
  const deck = bucket && deckOf(bucket);
  return {
    job,
    buildId,
    origin: "import",
    at,
    ...facts,
    type: row.job?.startsWith("pr:") ? "presubmit" : facts.type,
    tests,
    reports: [],
    warnings: [],
    ...importedFailure(facts.result, row.test || row.tests_run === 0 ? tests : null, failureText),
    labels: {},
    synthetic: false,
    url: deck ? deckRunUrl(deck, bucket, place.path) : null,
  };
}

type Row = z.output<typeof rowSchema>;

/** Rebuilds the files that the row was made from, so that both are read by the same rules. */
function asProwFiles(row: Row): ProwFiles {
  const metadata = Object.fromEntries((row.metadata ?? []).map(({ key, value }) => [key, fromJsonText(value)]));
  const seconds = (milliseconds: number | undefined) => milliseconds && milliseconds / 1000;
  return {
    "started.json": PROW_FILES["started.json"].parse({
      timestamp: seconds(row.started),
      repos: fromJsonText(row.repos),
      "repo-commit": row.repo_commit,
    }),
    "finished.json": PROW_FILES["finished.json"].parse({
      timestamp: seconds(row.finished),
      result: row.result,
      passed: row.passed,
      metadata,
    }),
  };
}

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" && value.startsWith("{") ? JSON.parse(value) : value;
  } catch {
    return undefined;
  }
}

function asCase({ name, time, failed, failure_text: message = "" }: NonNullable<Row["test"]>[number]): JUnitCase {
  const whole = cleanName(name);
  // Under a testsuites root Kettle puts the suite's name first. Ginkgo's prefix, or a missing name, shows where that ends.
  const starts = [...whole.matchAll(/(?<=^| )(\[|<unspecified>$)/g)];
  const cut = starts.find(({ 0: mark, index }) => mark !== "[" || isGinkgoName(whole.slice(index)))?.index ?? 0;
  const suite = whole.slice(0, cut).trim();
  return {
    suite,
    // Only until they are merged: namesakes in two suites are two tests.
    classname: suite,
    name: whole.slice(cut).replace(/^<unspecified>$/, ""),
    status: failed ? "failed" : "passed",
    seconds: time ?? null,
    message: failed ? clipFailureText(plainText(message === "No Failure Message Found" ? "" : message).trim()) : null,
  };
}
