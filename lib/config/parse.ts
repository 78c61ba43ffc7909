import { isMap, isNode, isScalar, LineCounter, parseDocument, visit, type Document, type YAMLError } from "yaml";
import { z } from "zod";
import { messageOf, Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { configSchema, type Config } from "./schema";

type Path = readonly PropertyKey[];

const QUOTE_IT = 'Put the value in straight quotes, as in "*-e2e".';
const SYNTAX_FIXES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line it up with the other keys of its entry.",
  DUPLICATE_KEY: "Remove one of the two, or start a new entry with a dash.",
  BLOCK_AS_IMPLICIT_KEY: `Check the indentation; or, if the value holds a colon: ${QUOTE_IT}`,
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
  BAD_DQ_ESCAPE: "Put a value with backslashes in single quotes.",
  MISSING_CHAR: "Check this line and the one before for an open quote or bracket, or a missing colon.",
  MULTIPLE_DOCS: "Remove the --- line.",
};
const PROSE_KEYS = ["title", "error", "note", "text", "name", "pattern"];
const SHAPES: Record<string, string> = {
  array: "a list: start each entry with a dash",
  object: "a group of `key: value` lines, with a space after each colon",
  record: "a group of `name: value` lines",
  string: "a single value",
};

/** Reads a config, or throws one error that gives the line, the key and the likely fix of every mistake. */
export function parseConfig(text: string, fileName: string): Config {
  // Text copied from a web page brings no-break spaces, which YAML takes for letters.
  const yaml = text.replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { lineCounter, merge: true, prettyErrors: false });
  const mistakes: string[] = [];
  const note = (offset: number, what: string) =>
    mistakes.push(`${fileName}, line ${lineCounter.linePos(offset).line}: ${what}`);
  const refuse = () => new Problem("bad-config", mistakes.join("\n"));

  // Later syntax errors tend to follow from the first.
  for (const { code, pos, message } of document.errors.slice(0, 1)) {
    const line = yaml.split("\n")[lineCounter.linePos(pos[0]).line - 1] ?? "";
    const key = /^[\s-]*(\w+):/.exec(line)?.[1];
    const fix = line.startsWith("```") ? "Remove the ``` lines." : SYNTAX_FIXES[code];
    note(pos[0], `${key ? `at ${key}: ` : ""}${message}. ${fix ?? "Check the indentation and the quotes."}`);
  }
  if (mistakes.length === 0) keepAsTyped(document, note);
  if (mistakes.length > 0) throw refuse();

  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (error) {
    throw new Problem("bad-config", `${fileName}: ${messageOf(error)}`, { cause: error });
  }
  const parsed = configSchema.safeParse(data, { reportInput: true });
  if (parsed.success) return parsed.data;
  for (const [path, complaint] of parsed.error.issues.flatMap(explain)) {
    note(offsetOf(document, path), `${z.core.toDotPath(path) || "the config"} ${complaint}`);
  }
  throw refuse();
}

/** Turns numbers and booleans back into their text, and drops keys that have no value. */
function keepAsTyped(document: Document, note: (offset: number, what: string) => void): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value)) return;
      const complain = (what: string) => void note(key.range?.[0] ?? 0, `${String(key)} ${what}`);
      // `pull: #6329` would silently mean no PR, and `error: pod #3 died` would match every failure of a pod.
      const losesNumber = value.type === "PLAIN" && /^\d/.test(value.comment ?? "");
      if (value.value !== null) {
        if (losesNumber && PROSE_KEYS.includes(String(key)))
          complain(`is cut short, because # starts a comment. ${QUOTE_IT}`);
        return;
      }
      if (losesNumber) return complain("is empty, because # starts a comment. Write the digits alone.");
      // Left out, it means every job in the bucket.
      if (key.value === "jobs") return complain("is empty: name a job or a glob, or remove the key.");
      return visit.REMOVE;
    },
    Scalar(_, node) {
      if (typeof node.value === "number" || typeof node.value === "boolean") node.value = node.source;
    },
    Alias(_, node) {
      if (!node.resolve(document)) note(node.range?.[0] ?? 0, `*${node.source} is read as a YAML alias. ${QUOTE_IT}`);
    },
  });
}

function explain(issue: z.core.$ZodIssue): [Path, string][] {
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(issue.path);
    return issue.keys.map((key) => [
      [...issue.path, key],
      `is not a known key.${didYouMean(key, known) || ` The keys here are ${known.join(", ")}.`}`,
    ]);
  }
  if (issue.code !== "invalid_type") return [[issue.path, `${issue.message}.`]];
  return [[issue.path, issue.input === undefined ? "is missing: add it." : `must be ${SHAPES[issue.expected]}.`]];
}

function keysAt(path: Path): string[] {
  type Shape = { properties?: Record<string, Shape>; items?: Shape };
  let shape = z.toJSONSchema(configSchema, { io: "input" }) as Shape | undefined;
  for (const step of path) shape = typeof step === "number" ? shape?.items : shape?.properties?.[String(step)];
  return Object.keys(shape?.properties ?? {});
}

/** Where the key stands or, if it is missing, the entry that should hold it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
