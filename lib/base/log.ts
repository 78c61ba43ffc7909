import { isatty } from "node:tty";
import { format } from "node:util";
import { pino } from "pino";
import { ASK_DOCTOR, Problem } from "./problem";
import { hideSecrets } from "./secrets";
import { plainText } from "./text";

const LEVELS = ["debug", "info", "warn", "error", "silent"];
/** We write these ourselves, and a short secret must not spoil them. */
const OWN_FIELDS = ["level", "time"];
const LABELS: Record<string, string> = { warn: "Warning: ", error: "Error: " };

/** A person gets sentences, and anything else one JSON object a line. */
export const isReadByPerson = isatty(2);

/** For the commands that keep running. It writes to standard error. */
export const log = pino(
  {
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  { write: (line) => void process.stderr.write(`${render(line)}\n`) },
);

/** Applies FLAKEPROOF_LOG_LEVEL, and takes in what Next and other libraries write to the console. */
export function startLogging(): void {
  const level = process.env.FLAKEPROOF_LOG_LEVEL?.trim().toLowerCase() || "info";
  if (!LEVELS.includes(level))
    throw new Problem("bad-config", `FLAKEPROOF_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  log.level = level;
  // Whoever read the log may have gone, and reporting that would fail in the same way for ever.
  process.stderr.on("error", () => {});
  const levelOfMethod = { debug: "debug", log: "debug", info: "debug", warn: "warn", error: "error" } as const;
  for (const [method, level] of Object.entries(levelOfMethod))
    Object.assign(console, { [method]: (...parts: unknown[]) => log[level](plainText(format(...parts)).trim()) });
}

export function logTroubles({ warnings, errors = [] }: { warnings: readonly string[]; errors?: readonly string[] }) {
  for (const warning of warnings) log.warn(warning);
  for (const error of errors) log.error(error);
  if (errors.length > 0) log.info(ASK_DOCTOR);
}

function render(line: string): string {
  const entry = JSON.parse(line, (key, value: unknown) =>
    typeof value === "string" && !OWN_FIELDS.includes(key) ? hideSecrets(value) : value,
  ) as { level: string; time: string; msg: string };
  if (!isReadByPerson) return JSON.stringify(entry);
  return plainText(`${new Date(entry.time).toTimeString().slice(0, 8)} ${LABELS[entry.level] ?? ""}${entry.msg}`);
}
