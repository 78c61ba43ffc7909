import { plainText } from "@/lib/base/text";

export const EXIT = { done: 0, failed: 1, wrongCall: 2 } as const;

/** A result, for standard output. */
export const print = (text: string): void => void process.stdout.write(`${plainText(text)}\n`);
/** Progress or a complaint, for standard error. */
export const tell = (text: string): void => void process.stderr.write(`${plainText(text)}\n`);

export const printJson = (value: unknown, indent = 2): void =>
  void process.stdout.write(`${JSON.stringify(value, null, indent)}\n`);

export function tellTroubles({
  warnings,
  errors = [],
}: {
  warnings: readonly string[];
  errors?: readonly string[];
}): void {
  for (const warning of warnings) tell(`Warning: ${warning}`);
  for (const error of errors) tell(`Error: ${error}`);
}
