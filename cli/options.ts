import { InvalidArgumentError, Option } from "commander";
import { parseBase } from "@/server/base-path";

export const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  flakeproof ${line}`).join("\n")}`;

export const jobsOption = (): Option =>
  new Option("--jobs <globs>", "only these jobs; repeat it, or separate globs with commas").argParser(
    (value, earlier: string[] = []) => {
      // A comma inside braces belongs to its glob.
      const globs = value
        .split(/,(?![^{]*\})/)
        .map((glob) => glob.trim())
        .filter(Boolean);
      if (globs.length === 0) throw new InvalidArgumentError("Name a job or a glob.");
      return [...earlier, ...globs];
    },
  );

export const portOption = (): Option =>
  new Option("--port <number>", "the port to listen on; 0 picks a free one")
    .env("PORT")
    .default(3000)
    .argParser((value) => {
      if (!/^\d{1,5}$/.test(value) || Number(value) > 65_535)
        throw new InvalidArgumentError("A port is a number from 0 to 65535.");
      return Number(value);
    });

export const hostOption = (): Option => new Option("--host <address>", "the address to listen on").default("127.0.0.1");

export const basePathOption = (): Option =>
  new Option("--base-path <path>", "serve under this path, such as /flakeproof")
    .env("FLAKEPROOF_BASE_PATH")
    .argParser((value) => {
      const base = parseBase(value);
      if (base === null) throw new InvalidArgumentError("Give a plain path, such as /flakeproof.");
      return base;
    });
