import type { Reader } from "../cause";
import { placeIn, placeInTitle } from "../source-place";
import { namesSubject } from "../vocabulary";
import { opening } from "../opening";
import {
  endsInExit,
  gaveUp,
  hasNoSubject,
  isProgress,
  onlyCompares,
  saysLittle,
  soundsWrong,
  withoutPrefixes,
} from "../wording";
import { lastErrorAt, messageAt, ownLines, unstructured } from "./log-lines";

export const FRAMING = /^(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:FAIL|PASS|SKIP)|FAIL(?:\t|$))/;
export const LOGGED = /^[\w./-]+\.go:\d+:(?: |$)/;
const DOWNLOAD =
  /^(?:go: |\S+\.go:\d+:\d+: |verifying |(?=[\w./-]+@v))(?:module )?([^\s@:]+).*?\b(?:reading|read|Get) "?https?:\/\/([^\s/"]+)\S*: (.+)/;
/** Go 1.14 put the test's name before each message. */
const NAMED = /^(?:Test\S+|\w+\/\S+): (?=\S+\.go:\d+: )/;
/** A helper that does not call `t.Helper` may print its caller's place after its own. */
const HELPERS_PLACE = /^\S+(?<!_test)\.go:\d+: (?=\S+_test\.go:\d+: )/;
const TEARDOWN = /^(?:delet|clean|tear|remov|destroy|dump|export|collect)/i;
const BANNER = /([=*#-])\1{7}/;
const RELAYED = /^\S+\.go:\d+ /;
const LEVEL = /^(?:\[(?:debu|info|warn|erro)\w*\]|(?:DEBUG|INFO|WARN|ERROR)\t|(?:time|level)=|\{"(?:level|time|ts)")/;

function secondsOf(running: string): number {
  const [, hours = 0, minutes = 0, seconds = 0] = / \((?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?\)$/.exec(running) ?? [];
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
}

/** A data race, a panic or a timeout of the whole package, which outweighs anything that the test logged. */
export const readGoCrash: Reader = ({ lines }) => {
  const race = lines.indexOf("WARNING: DATA RACE");
  if (race >= 0) {
    // Either of the two accesses may be the one that is noticed, so the first by name stands for both.
    const accesses = lines.flatMap((line, index) =>
      /^(?:Previous )?(?:read|write) at 0x/i.test(line) ? (placeIn(lines.slice(index, index + 9)) ?? []) : [],
    );
    const [file] = accesses
      .slice(0, 2)
      .map((place) => place.file.split("/").at(-1)!)
      .sort();
    return file ? { words: `Data race in ${file}` } : { words: "Data race", isBare: true };
  }
  const at = lines.findIndex((line) => /^(?:panic|fatal error): /.test(line));
  if (at < 0) return null;
  const words = lines[at]!.replace(/ \[recovered.*\]$/, "");
  if (!words.startsWith("panic: test timed out")) return { words, isBare: words.includes("runtime error") };
  // A parent runs for as long as its subtest does. One that took little of that time only happened to be running.
  const listed = lines[at + 1] === "running tests:" ? lines.slice(at + 2) : [];
  const names = listed
    .filter((line) => 2 * secondsOf(line) >= secondsOf(listed[0]!))
    .map((line) => line.split(" ")[0]!);
  const running = names.find((name, index) => !names[index + 1]?.startsWith(`${name}/`));
  return { words, isBare: true, where: running && `in ${running}` };
};

/** When a module proxy fails, it does not matter which module was being fetched, unless that module is missing. */
export const readGoDownload: Reader = ({ lines }) => {
  const [, module, host, reason] = lines.map((line) => DOWNLOAD.exec(withoutPrefixes(line))).findLast(Boolean) ?? [];
  if (!reason) return null;
  const subject = /^(?:404|410)\b/.test(reason) ? `Go module ${module}` : "Go modules";
  return { words: `Downloading ${subject} from ${host}: ${reason}` };
};

export const readGoTest: Reader = (failure) => {
  // Some converters join a test's messages into one line.
  const lines = failure.lines
    .map((line) => line.replace(NAMED, "").replace(HELPERS_PLACE, ""))
    .flatMap((line) => (LOGGED.test(line) ? line.split(/(?<!:) (?=\w+_test\.go:\d+: )/) : line));
  const logged = lines.flatMap((line, index) => (LOGGED.test(line) ? [index] : []));
  const postMortem = lines.findIndex((line) => BANNER.test(line) && /post-?mortem/i.test(line));
  if (logged.length === 0 && !lines.some((line) => FRAMING.test(line))) return null;
  const messages = logged
    .map((at, index) => {
      const own = lines.slice(at, logged[index + 1]).filter((line) => !FRAMING.test(line));
      const words = opening(own.map((line) => unstructured(withoutPrefixes(line.replace(LOGGED, "").trim()))));
      const said = lines[at]!.replace(LOGGED, "").trim();
      const isLoggers = withoutPrefixes(said) !== said || LEVEL.test(said) || RELAYED.test(said);
      const place = lines[at]!.split(":", 2).join(":").split("/").at(-1);
      return { words, isLoggers, where: placeInTitle([`${place}:`]) };
    })
    .filter((_, index) => postMortem <= logged[0]! || logged[index]! < postMortem)
    .filter(({ words }) => /[\p{L}\d]/u.test(words) && !BANNER.test(words));
  // `t.Log` and `t.Error` print alike, so only a message's words tell which it is.
  const news = messages.filter(({ words }) => !isProgress(words));
  // A logger, known by its time, its level or its own caller, fails no test, and goes on writing during the teardown.
  const reports = news.every(({ isLoggers }) => isLoggers) ? news : news.filter(({ isLoggers }) => !isLoggers);
  const isFailure = (words: string) =>
    soundsWrong(words) || gaveUp(words) || /\b(?:want|wanted|expected)\b/i.test(words) || onlyCompares(words);
  // go-junit-report says this of a test that never ended, whose last message is no verdict.
  const unfinished = lines[0] === "No test result found" ? { words: lines[0], isBare: true } : undefined;
  const failures = reports.filter(({ words }) => isFailure(words));
  // What a helper fails to do once the test has failed and is being torn down is no cause.
  const own = failures.findLast(({ where }) => where?.includes("_test.go:"));
  const next = own && messages[messages.indexOf(own) + 1];
  const isTornDown = next && TEARDOWN.test(next.words);
  // What was deferred reports from the runtime, once the message before it has ended the test.
  const isDeferred = next?.where?.startsWith("at panic.go:");
  const chosen = (isTornDown || isDeferred ? own : failures.at(-1)) ?? unfinished ?? reports.at(-1);
  // A wait, a retry or a command may fail the test in words that leave the cause to what was logged before them.
  const earlier = messages.slice(0, chosen ? messages.findLastIndex((message) => message === chosen) : 0);
  const { words: said = "" } = chosen ?? {};
  const candidates = gaveUp(said)
    ? earlier
    : hasNoSubject(said)
      ? reports
      : endsInExit(said) || /^failed in step \S+$/.test(said)
        ? earlier.slice(-1).filter(({ words }) => namesSubject(words))
        : [];
  const lastTry = candidates.findLast(({ words }) => isFailure(words) && !saysLittle(words));
  if (chosen) return lastTry ?? chosen;
  const unbuilt = lines.map((line) => /^FAIL\s+(\S+) \[build failed\]/.exec(line)?.[1]).find(Boolean);
  if (unbuilt) return { words: `Package ${unbuilt} does not compile` };
  const printed = ownLines(lines.filter((line) => line !== "Failed" && !FRAMING.test(line) && !LOGGED.test(line)));
  return messages.findLast(({ words }) => isFailure(words)) ?? { words: messageAt(printed, lastErrorAt(printed)) };
};
