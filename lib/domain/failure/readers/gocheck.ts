import { varying, type Cause, type Reader } from "../cause";
import { foundInText, opening } from "../opening";
import { saysLittle } from "../wording";

const ASSERTION = /^[\w.]+\.(?:Assert|Check)\((.*)\)$/;
const VALUE = /^(obtained|expected|value|error|regex) (\S+(?: \{\})?) = ?(.*)/;
/** A value that can describe itself does so after its dump. */
const OWN_WORDS = /^\S.*? \("(.+)"\)$/;
const MOST_LINES = 8;

/** gocheck quotes each assertion that failed, and then its values. An error among them says more than a comparison. */
export const readGocheck: Reader = (failure) => {
  const lines = failure.lines.filter(Boolean);
  const causes = lines.flatMap((line, at) =>
    ASSERTION.test(line) && VALUE.test(lines[at + 1] ?? "") ? causeOf(lines.slice(at, at + MOST_LINES)) : [],
  );
  // The place that a bare one gets is the text's last.
  return causes.find(({ isBare }) => !isBare) ?? causes.at(-1) ?? null;
};

function causeOf([assertion = "", ...below]: readonly string[]): Cause {
  const [first, second] = below.map((line) => VALUE.exec(line));
  const shown = (value: string) => OWN_WORDS.exec(value)?.[1]!.replaceAll('\\"', '"') ?? value;
  const isError = first![1] === "error" || (first![1] === "obtained" && /^\S+\(\w+\.Error\(\),/.test(assertion));
  // A text of several lines opens with an empty one.
  if (isError && !first![3]!.startsWith('""'))
    return foundInText(opening(first![3]!.replace(/^"|"$/g, "").split("\\n")));
  // An error that formats itself has no dump, and may go on below.
  if (!second && /err/i.test(first![2]!) && (OWN_WORDS.test(first![3]!) || /^[^{(]+ \w/.test(first![3]!))) {
    const words = opening(
      shown(first![3]!)
        .replace(/ \(".*/, "")
        .split("\\n"),
    );
    return { words, isBare: saysLittle(words) };
  }
  const values = [first, second].flatMap((value) => (value ? `${value[1]} ${varying(shown(value[3]!))}` : []));
  return { words: values.join(", "), isBare: true, context: ASSERTION.exec(assertion)![1] };
}
