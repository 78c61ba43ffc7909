import { RegExpParser, type AST } from "@eslint-community/regexpp";

/** RE2 refuses a larger count. */
const MAX_REPEAT = 1000;
const ANY = String.raw`\x00-\x{10ffff}`;
/** JavaScript's white space and line ends include Unicode's, where RE2's are ASCII. */
const SPACE = String.raw`\t-\r\p{Z}\x{feff}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
  String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const DOT = String.raw`[^\n\r\x{2028}\x{2029}]`;

export interface Translation {
  source: string;
  /** The name of each capturing group, in order. */
  groups: (string | null)[];
  /** False where RE2 lacks a feature. The translation then matches all that the original does, and more. */
  isExact: boolean;
}

/** Rewrites a JavaScript regular expression in RE2's syntax, since the two read some escapes and classes differently.
 * Throws if it is not one. */
export function toRe2(expression: string): Translation {
  const groups: Translation["groups"] = [];
  let isExact = true;
  function loosely(source: string): string {
    isExact = false;
    return source;
  }
  const either = ({ alternatives }: { alternatives: AST.Alternative[] }): string =>
    alternatives.map(({ elements }) => elements.map(write).join("")).join("|");

  function write(node: AST.Node): string {
    switch (node.type) {
      case "Character":
        // The two halves of a surrogate pair are written as they are, so that they join up again.
        return node.value < 0x80 ? `\\x{${node.value.toString(16)}}` : String.fromCharCode(node.value);
      case "CharacterClassRange":
        return `${write(node.min)}-${write(node.max)}`;
      case "CharacterClass":
        if (node.elements.length === 0) return `[${node.negate ? "" : "^"}${ANY}]`;
        return `[${node.negate ? "^" : ""}${node.elements.map(write).join("")}]`;
      case "CharacterSet": {
        if (node.kind !== "space") return node.kind === "any" ? DOT : node.raw;
        const members = node.negate ? NOT_SPACE : SPACE;
        return node.parent.type === "CharacterClass" ? members : `[${members}]`;
      }
      case "CapturingGroup":
        groups.push(node.name);
        return `(${either(node)})`;
      case "Group":
        return `(?:${either(node)})`;
      case "Quantifier": {
        const { min, max, greedy, element } = node;
        if (min > MAX_REPEAT || (max > MAX_REPEAT && max < Infinity)) return loosely(`${write(element)}*`);
        return `${write(element)}{${min},${max < Infinity ? max : ""}}${greedy ? "" : "?"}`;
      }
      case "Assertion":
        return node.kind === "lookahead" || node.kind === "lookbehind" ? loosely("(?:)") : node.raw;
      default:
        return loosely(`(?:[${ANY}]*)`);
    }
  }
  // 2024 is the syntax that Node 20 reads.
  const source = either(new RegExpParser({ ecmaVersion: 2024 }).parsePattern(expression));
  return { source, groups, isExact };
}
