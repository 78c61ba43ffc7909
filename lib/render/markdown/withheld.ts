import { plural } from "@/lib/base/format";
import { COMMENT_MARKER } from "./pull-comment";

const NAMED = 3;

/** A comment from which something was taken out. With no `body`, nothing was left to say. */
export const withWithheldNote = (body = COMMENT_MARKER): string =>
  `${body.trimEnd()}\n\n<sub>What is not known to be public is left out.</sub>\n`;

export function someNames(names: readonly string[]): string {
  const more = names.length > NAMED ? [plural(names.length - NAMED, "other")] : [];
  return new Intl.ListFormat("en-GB").format([...names.slice(0, NAMED), ...more]);
}

export const withheldWarning = (names: readonly string[]): string =>
  `A comment in a public repo quotes only what is known to be public, so it leaves out ${someNames(names)}. ` +
  "List the uploaded jobs that are public under publicUploads in the config.";
