import type { ErrorDetail } from "@/lib/contracts/errors";
import { errorPath, withQuery } from "@/lib/contracts/links";
import { formatDate, formatPart } from "@/lib/base/format";
import { oneLine, shorten } from "@/lib/base/text";
import { errorSummary } from "../words/cost-words";
import { SYNTHETIC_WARNING } from "../words/sync-words";
import { markdownDocument, markdownLink, markdownText } from "./markdown";

export type IssueKind = "flaking" | "failing";
export const LABEL_OF: Record<IssueKind, string> = { flaking: "kind/flake", failing: "kind/failing-test" };

/** GitHub refuses an address of about 8,000 characters. */
const MAX_URL = 6000;
/** The items of a list and the characters of a text, tried in turn until the address fits. */
const SIZES = [
  [5, 1500],
  [3, 600],
  [2, 200],
  [1, 60],
] as const;

export interface Draft {
  error: ErrorDetail;
  kind: IssueKind;
  repo: string | null;
  /** The links of its latest runs. */
  logs: readonly string[];
  /** Where links to our pages start, if that is known. */
  base: string | undefined;
}

/** Markdown, under the IDs that the fields of Kubernetes's issue forms have. */
type Answers = Record<"jobs" | "tests" | "since" | "testgrid" | "reason" | "additional", string>;
type Template = (answers: Answers, kind: IssueKind, label: string) => Record<string, string>;

/** The command by which Prow adds the label. Only those who may triage can set one in the address. */
const commandFor = (kind: IssueKind) => `/${LABEL_OF[kind].replace("/", " ")}`;

const underHeadings = (sections: [heading: string, answer: string][], label: string) =>
  [markdownDocument(...sections.flatMap(([heading, answer]) => (answer ? [`**${heading}**`, answer] : []))), label]
    .filter(Boolean)
    .join("\n\n");

const TEMPLATES = new Map<string, Template>([
  ["kubernetes/kubernetes", (answers, kind) => ({ template: `${kind}-test.yaml`, ...answers })],
  [
    "kubernetes-sigs/cluster-api",
    (answers, kind) => ({ template: `${kind}_test.yaml`, ...answers, templateLabel: commandFor(kind) }),
  ],
  [
    "kubernetes-sigs/cluster-api-provider-azure",
    ({ jobs, tests, since, testgrid, reason, additional }, kind) => {
      const word = kind === "flaking" ? "flaky" : kind;
      const sections: [string, string][] = [
        [`Which jobs are ${word}:`, jobs],
        [`Which tests are ${word}:`, tests],
        ["Since when has it been failing:", kind === "failing" ? since : ""],
        ["Testgrid link:", testgrid || "Not known."],
        ["Reason for failure (if possible):", reason],
        ["Anything else we need to know:", kind === "failing" ? additional : `${since}\n\n${additional}`],
      ];
      return { template: `${word}_test.md`, body: underHeadings(sections, commandFor(kind)) };
    },
  ],
]);

function plainBody({ jobs, tests, since, testgrid, reason, additional }: Answers, kind: IssueKind, label: string) {
  const sections: [string, string][] = [
    [`Which jobs are ${kind}?`, jobs],
    [`Which tests are ${kind}?`, tests],
    [`Since when has it been ${kind}?`, since],
    ["Testgrid link", testgrid],
    ["Reason for failure", reason],
    ["Anything else we need to know?", additional],
  ];
  return { body: underHeadings(sections, label) };
}

function answersOf({ error, logs, base }: Draft, items: number, characters: number): Answers {
  const { id, byJob, tests, samples, triage, firstSeenEver, synthetic, onset } = error;
  const list = (lines: string[]) => lines.map((line) => `- ${line}`).join("\n");
  const short = (text: string) => markdownText(shorten(text, characters));
  const hit = byJob.filter((job) => job.hit > 0).slice(0, items);
  // As plain text, a suspect's number leaves no backlink on its PR.
  const started = (items > 2 ? onset?.lastClean && onset.summary : onset?.kind !== "unknown" && onset?.headline) || "";
  const links = [
    base && markdownLink("This error in flakeproof", base + errorPath(id)),
    triage && (!base || items > 2) && markdownLink("In Triage", triage),
    ...logs.slice(0, items).map((url) => markdownLink("A run that had it", url)),
  ];
  return {
    jobs: list(hit.map(({ job, hit, runs }) => `${short(job)}: ${formatPart(hit, runs, "run")}`)),
    tests: list(tests.slice(0, items).map(({ name }) => short(name))) || "None: it fails outside any test.",
    since:
      `First seen on ${formatDate(firstSeenEver)}. ${markdownText(errorSummary(error))} ${markdownText(started)}`.trim(),
    testgrid: list(hit.flatMap(({ job, testgrid }) => (testgrid ? markdownLink(shorten(job, 80), testgrid) : []))),
    // Indented, the text is code and no line starts with a slash. It must not open a comment or a fence either, which
    // would hide the link that follows it.
    reason: shorten(samples[0]?.message || error.title, characters)
      .replace(/@|<(?=!--)|`(?=``)|~(?=~~)/g, "$&\u200b")
      .replace(/^/gm, "    "),
    additional: markdownDocument(synthetic && SYNTHETIC_WARNING, list(links.flatMap((link) => link || []))),
  };
}

function fieldsOf(draft: Draft, items: number, characters: number): Record<string, string> {
  const { error, kind, repo, logs } = draft;
  const template = TEMPLATES.get(repo?.toLowerCase() ?? "") ?? plainBody;
  const hasProw = logs.some((url) => /\/view\/(gs|gcs|s3)\//.test(url));
  return {
    title: `[${kind === "flaking" ? "Flaking" : "Failing"} test] ${shorten(oneLine(error.title), Math.min(120, characters))}`,
    ...template(answersOf(draft, items, characters), kind, hasProw ? commandFor(kind) : ""),
  };
}

/** The address of a new issue, filled in to fit its repo's template. `form` is that of the empty form. */
export function newIssueLink(form: string, draft: Draft): string {
  const sized = SIZES.map(([items, characters]) => {
    const fields = fieldsOf(draft, items, characters);
    const isGitLab = form.endsWith("/-/issues/new");
    const query = isGitLab ? { "issue%5Btitle%5D": fields.title, "issue%5Bdescription%5D": fields.body } : fields;
    return withQuery(form, query);
  });
  return sized.find((url) => url.length <= MAX_URL) ?? form;
}

/** The same issue as text, for a tracker whose form is not known. */
export function issueAsText(draft: Draft): string {
  const { title, body } = fieldsOf({ ...draft, repo: null }, ...SIZES[0]);
  return `${title}\n\n${body}`;
}
