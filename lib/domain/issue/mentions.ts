import { distinct } from "@/lib/base/collections";
import { parsePull } from "../run/prow-path";
import { keyOf, type Mentions, type Numbered } from "./issue";
import { errorIdsIn, linksIn, splitFences, visibleText } from "./markdown-text";

const REPO = String.raw`\w[\w.-]{0,99}/[\w.-]{1,100}`;
const REFERENCE = String.raw`(?:https?://[\w.:-]{1,100}/(${REPO})/(?:issues|pull)/|(${REPO})?#)(\d{1,10})\b`;
const REFERENCES = String.raw`(?:${REFERENCE}(?:,? and |, ?| )?){1,20}`;

/** A keyword closes only the issue that follows it. */
const CLOSES = new RegExp(
  String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[ \t]{0,9}|[ \t]{1,9})${REFERENCE}`,
  "gi",
);
/** These two must open a line, since "wait for the cherry-pick of #1" is not one. */
const PICKS = new RegExp(
  String.raw`^(?:\[[^\]\n]{1,100}\] ?)?\W{0,4}(?:this (?:pr )?is an? )?(?:automated |manual )?(?:cherry[- ]?pick|backport) of:? ${REFERENCES}`,
  "gim",
);
const REVERTS = new RegExp(String.raw`(?:^\W{0,4}|[.:] )(?:this (?:pr )?)?reverts ${REFERENCES}`, "gim");

/** What a PR's text says that it does, or `null` if it says none of those things. */
export function readMentions(pull: Numbered & { title: string; body: string }): Mentions | null {
  const { prose } = splitFences(visibleText(pull.body));
  const words = prose.replace(/`[^`\n]{0,500}`/g, "");
  const named = (pattern: RegExp, text: string) =>
    [...text.matchAll(pattern)].flatMap(([phrase]) => referencesIn(phrase, pull.repo));
  const ownPulls = (pattern: RegExp) =>
    distinct(
      named(pattern, `${pull.title}\n${words}`).flatMap(({ repo, number }) =>
        repo === pull.repo && number !== pull.number ? number : [],
      ),
    );
  const mentions = {
    closes: distinct(named(CLOSES, words).map(keyOf)),
    errorIds: errorIdsIn(linksIn(prose)),
    picks: ownPulls(PICKS),
    reverts: ownPulls(REVERTS),
  };
  return Object.values(mentions).some((list) => list.length > 0) ? mentions : null;
}

function referencesIn(phrase: string, ownRepo: string): Numbered[] {
  return [...phrase.matchAll(new RegExp(REFERENCE, "gi"))].flatMap(([, linked, prefixed, digits]) => {
    const number = parsePull(digits);
    return number ? { repo: (linked ?? prefixed ?? ownRepo).toLowerCase(), number } : [];
  });
}
