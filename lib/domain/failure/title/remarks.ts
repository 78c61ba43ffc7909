import { namesSubject } from "../vocabulary";
import { saysWrong } from "../wording";
import { isEnclosed } from "./nested-cause";
import type { Slots } from "./template";

const CLAUSE = /(?=(?:[,;.]| -) )/;
/** A phrase that only gives one of the run's values under a label, as in ", last seen: {…}". */
const READING = /^ ?\W (?:[A-Za-z_]+ ){0,3}[A-Za-z_]+[:= ][ ([{]*(?:&\w*)?[\ue100-\uf8ff][ ,:()[\]{}\ue100-\uf8ff]*$/;
const COMPARED = /\b(?:got|actual|want|expect|should)/i;
/** What was wanted or got, if it is masked. */
const COMPARISON = /^ ?\W (?:(?:but |and )?(?:got|actual|want(?:ed)?|expected):? [\ue100-\uf8ff] ?)+$/i;
const LEAST_WORDS = 2;

/** Once words have said what is wrong with what, the readings after them tell no errors apart, and come and go
 * between versions. They become an aside. */
export function withRemarksAside(text: string, slots: Slots): string {
  const clauses = text.split(CLAUSE);
  let said = text;
  for (let at = clauses.length - 1; at > 0; at--) {
    const [before, clause] = [clauses.slice(0, at).join(""), clauses[at]!];
    const isCompared = COMPARISON.test(clause);
    const isReading = READING.test(clause) && !COMPARED.test(clause) && !saysWrong(clause);
    const isSentence = clause.startsWith(".");
    const isTold = saysWrong(before) || (isSentence && COMPARED.test(before));
    if (!(isCompared || isReading) || !isTold || !namesSubject(before, LEAST_WORDS)) break;
    // A comparison is part of its sentence, and stays or goes with it.
    if (!isEnclosed(text, before.length) && (!isCompared || isSentence)) said = before;
  }
  return said === text ? text : said + slots.hold("", text.slice(said.length));
}
