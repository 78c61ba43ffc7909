import { describeError } from "../failure/describe-error";
import { buildIdOfJobLink } from "../run/job-link";
import { parseProwPath } from "../run/prow-path";
import { withoutLabels } from "../run/test-identity";
import { errorIdsIn, linksIn, splitFences, visibleText } from "./markdown-text";
import { parseTriageLink, type TriageLink } from "./triage-link";

/** Anyone can write an issue, so the work that one can cause is limited. */
const MOST_OF_A_KIND = 10;
const LONGEST_BLOCK = 16_000;
/** A shorter phrase, such as "timed out waiting", is in many issues by chance. */
const SHORTEST_PHRASE = 24;
const SHORTEST_TEST_NAME = 10;

/** What an issue's text offers for finding its error. */
export interface Clues {
  /** The errors whose pages it links. */
  errorIds: string[];
  triageLinks: TriageLink[];
  runs: { job: string | null; buildId: string }[];
  quotes(error: { id: string; title: string }): boolean;
  namesTest(name: string): boolean;
}

export function readClues({ title, body }: { title: string; body: string }): Clues {
  const text = visibleText(body);
  const links = linksIn(text);
  const blocks = splitFences(text).blocks.slice(0, MOST_OF_A_KIND);
  const quotedIds = new Set(blocks.map((block) => describeError(block.slice(0, LONGEST_BLOCK))?.id));
  const words = ` ${wordsOf(`${title}\n${text}`)} `;
  const says = (phrase: string, least: number) => phrase.length >= least && words.includes(` ${phrase} `);
  return {
    errorIds: errorIdsIn(links).slice(0, MOST_OF_A_KIND),
    triageLinks: links
      .filter(({ pathname }) => pathname.includes("triage"))
      .slice(0, MOST_OF_A_KIND)
      .flatMap((link) => parseTriageLink(link) ?? []),
    runs: links.flatMap((link) => runOf(link) ?? []).slice(0, 5 * MOST_OF_A_KIND),
    quotes: (error) => quotedIds.has(error.id) || says(longestPhraseOf(error.title), SHORTEST_PHRASE),
    namesTest: (name) => says(wordsOf(withoutLabels(name).replace(/^\[\w+\]/, "")), SHORTEST_TEST_NAME),
  };
}

/** People paste text with other line breaks, and join a test's parts with ">". */
const wordsOf = (text: string) => (text.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).join(" ");

/** The longest part of an error's title in which nothing was masked. */
const longestPhraseOf = (title: string) =>
  title
    .split(/<\w+>|\*|\bN\b|…|: | \(in /)
    .map(wordsOf)
    .reduce((longest, phrase) => (phrase.length > longest.length ? phrase : longest));

/** Reads the link of a run on its CI system, in a bucket or on flakeproof. */
function runOf({ pathname }: URL): Clues["runs"][number] | null {
  const pulled = buildIdOfJobLink(pathname);
  if (pulled) return { job: null, buildId: pulled };
  const own = /\/jobs\/([^/]+)\/runs\/([^/]+)/.exec(pathname);
  const { job, buildId } = own ? { job: own[1], buildId: own[2] } : parseProwPath(pathname);
  return job && buildId ? { job, buildId } : null;
}
