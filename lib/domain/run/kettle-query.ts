import { toIso } from "@/lib/base/time";

const TABLE = "kubernetes-public.k8s_infra_kettle.all";
const COLUMNS = "path, job, number, started, finished, result, passed, repo_commit, repos, metadata, tests_run";
const TIB = 2 ** 40;
const BETWEEN_STEPS = "\n\n";

/** What BigQuery gives free each month. */
export const DEFAULT_MAX_TIB = 1;
export const KETTLE_FILE = "kettle-rows.json";
export const KETTLE_COST =
  "BigQuery bills for whole columns, whatever the jobs and dates, and the tests may be terabytes.";

export interface KettleExport {
  jobs: readonly string[];
  /** Days, both inclusive. */
  from: number;
  to: number;
  withoutTests?: boolean;
  /** BigQuery refuses the query, at no charge, if it would bill more. */
  maxTib?: number;
}

/** Shell commands in two steps: a dry run, which is free and prints the bytes to be billed, and then the export. */
export function kettleCommands({ jobs, from, to, withoutTests, maxTib = DEFAULT_MAX_TIB }: KettleExport): string {
  const day = (time: number) => toIso(time).slice(0, 10);
  const warning = kettleWarning(jobs);
  const estimate = [
    ...(warning ? [`# ${warning}`] : []),
    `KETTLE_QUERY='SELECT ${COLUMNS}${withoutTests ? "" : ", test"}`,
    `  FROM \`${TABLE}\``,
    `  WHERE started >= TIMESTAMP("${day(from)}") AND started <= TIMESTAMP("${day(to)} 23:59:59")`,
    `    AND REGEXP_CONTAINS(job, r"^(pr:)?(${jobs.map(globToRe2).join("|")})$")'`,
    'bq query --use_legacy_sql=false --dry_run "$KETTLE_QUERY"',
  ];
  const exporting = [
    "bq --quiet --headless --format=json query --use_legacy_sql=false --max_rows=1000000 \\",
    `  --maximum_bytes_billed=${Math.ceil(maxTib * TIB)} "$KETTLE_QUERY" > ${KETTLE_FILE}`,
  ];
  return estimate.join("\n") + BETWEEN_STEPS + exporting.join("\n");
}

/** Says which of these names or globs the export would be billed for in vain, if any. It is safe in a shell. */
export function kettleWarning(jobs: readonly string[]): string | null {
  const skipped = jobs.filter((job) => /flak[ye]/.test(job) && !job.startsWith("pull-"));
  if (skipped.length === 0) return null;
  const names = skipped.map((job) => job.replace(/[^\w.*-]/g, "?")).join(", ");
  return `Kettle skips periodics and postsubmits with flaky or flake in their names, so this costs the same but finds no run of ${names}.`;
}

export function stepsOf(commands: string): { estimate: string; exporting: string } {
  const [estimate = "", exporting = ""] = commands.split(BETWEEN_STEPS);
  return { estimate, exporting };
}

/** Any other character becomes a hex escape, so that no name can close the SQL's quotes or the shell's. */
function globToRe2(glob: string): string {
  return glob.replace(
    /\\[^\w]|\{([^{}]*)\}|\[(!?)([\w-]+)\]|[^\w-]/gu,
    (token, choices?: string, not?: string, set?: string) => {
      if (choices !== undefined) return `(${choices.split(",").map(globToRe2).join("|")})`;
      if (set !== undefined) return `[${not ? "^" : ""}${set}]`;
      return { "*": ".*", "?": ".", ".": "[.]" }[token] ?? `\\x{${[...token].at(-1)!.codePointAt(0)!.toString(16)}}`;
    },
  );
}
