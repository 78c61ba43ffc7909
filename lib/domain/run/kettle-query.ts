import { toIso } from "@/lib/base/time";

const TABLE = "kubernetes-public.k8s_infra_kettle.all";
const COLUMNS = "path, job, number, started, finished, result, passed, repo_commit, repos, metadata, test";

/** A `bq` command that exports the runs between two days, inclusive, of the jobs that match one glob of every list. */
export function kettleCommand(globLists: readonly (readonly string[])[], from: number, to: number): string {
  const day = (time: number) => toIso(time).slice(0, 10);
  const conditions = [
    `started >= TIMESTAMP("${day(from)}") AND started <= TIMESTAMP("${day(to)} 23:59:59")`,
    ...globLists.map((globs) => `REGEXP_CONTAINS(job, r"^(pr:)?(${globs.map(globToRe2).join("|")})$")`),
  ];
  return [
    "bq --quiet --headless --format=json query --use_legacy_sql=false --max_rows=1000000 '",
    `  SELECT ${COLUMNS}`,
    `  FROM \`${TABLE}\``,
    `  WHERE ${conditions.join("\n    AND ")}' > kettle-rows.json`,
  ].join("\n");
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
