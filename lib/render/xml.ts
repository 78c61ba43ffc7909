import { oneLine } from "@/lib/base/text";

/** Text for an element or a quoted attribute, without the characters that XML forbids. */
export const xmlText = (text: string): string =>
  oneLine(text)
    .replace(/[\ufffe\uffff]/g, "")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
