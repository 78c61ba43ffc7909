import { literalPattern, parseStrangersPattern, type Pattern } from "@/lib/base/pattern";

const FIELDS = ["text", "job", "test", "repo"] as const;
type Field = (typeof FIELDS)[number];

/** Words that failures of every cause share. A pattern that matches them picks out no error. */
const BOILERPLATE = [
  "[FAILED] Timed out after 300.001s.",
  "Unexpected error:",
  "Expected success, but got an error:",
  "Expected <bool>: false to be true",
  "context deadline exceeded",
  "timed out waiting for the condition",
  "exit status 1",
  "occurred",
].join("\n");

/** A search on Kubernetes' Triage site. */
export interface TriageLink {
  /** Whether it has a pattern that a field must match. */
  has(field: Field): boolean;
  /** Whether a value, in any of its spellings, matches the field's pattern, and in none its excluding one. */
  admits(field: Field, ...spellings: string[]): boolean;
  /** Its patterns for the text say little: they match boilerplate, or it shows one of Triage's own clusters only. */
  isVague: boolean;
}

/** `null` for any other link, and for one with a pattern that cannot run in linear time. */
export function parseTriageLink({ host, pathname, searchParams, hash }: URL): TriageLink | null {
  if (!/^(storage\.googleapis\.com\/k8s-(gubernator\/)?triage|go\.k8s\.io\/triage)(\/|$)/.test(host + pathname))
    return null;
  const patterns = new Map<string, Pattern>();
  for (const key of FIELDS.flatMap((field) => [field, `x${field}`])) {
    const typed = searchParams.get(key);
    if (!typed) continue;
    const pattern = parseStrangersPattern(isExpression(typed) ? typed : literalPattern(typed), "im");
    if (!pattern) return null;
    // A pattern such as .* narrows nothing.
    if (key.startsWith("x") || !pattern.test("")) patterns.set(key, pattern);
  }
  return {
    has: (field) => patterns.has(field),
    admits: (field, ...spellings) =>
      spellings.some((value) => patterns.get(field)?.test(value) ?? true) &&
      !spellings.some((value) => patterns.get(`x${field}`)?.test(value)),
    isVague: /^#[0-9a-f]{20}$/.test(hash) || (!patterns.has("test") && !!patterns.get("text")?.test(BOILERPLATE)),
  };
}

/** Triage takes a pattern literally if a browser cannot parse it. */
function isExpression(typed: string): boolean {
  try {
    return Boolean(new RegExp(typed));
  } catch {
    return false;
  }
}
