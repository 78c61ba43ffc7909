import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, test, vi } from "vitest";
import { jobMatcher, literalGlob, literalPrefix } from "@/lib/base/job-pattern";
import { parsePattern, parseStrangersPattern } from "@/lib/base/pattern";
import { parseConfig } from "@/lib/config/parse";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { errorNamer } from "@/lib/domain/failure/named";

const madeOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(""));
const SEEDED = { seed: 12, numRuns: 1500 };

describe("a config's pattern", () => {
  test("means what JavaScript's RegExp takes it to mean", () => {
    const pieces = String.raw`a b A - . * + ? *? | ( ) (?: (?<n> (?= (?! (?<= (?<! [ ] [^ ^ $ {2} {1,} {,2} { \1 \s \S \d \W \b \z \/ \u0061 \p{L} [[:alpha:]] é`;
    const texts = fc.array(madeOf([..."abAz-1 /{é\n\u00a0"], 5), { minLength: 8 });
    fc.assert(
      fc.property(madeOf(pieces.split(" "), 5), fc.constantFrom("", "im"), texts, (source, flags, texts) => {
        let native;
        try {
          native = new RegExp(source, flags);
        } catch {
          return parsePattern(source, flags) === null;
        }
        const pattern = parsePattern(source, flags);
        expect(texts.map((text) => pattern.test(text))).toEqual(texts.map((text) => native.test(text)));
      }),
      SEEDED,
    );
  });

  test.each([
    ["(e2e)-(?P<os>linux|windows)(-(?<ha>ha))?", "e2e-linux", { os: "linux", ha: "" }],
    ["(?<=release-)(?<branch>[\\d.]+)(?!-old)", "e2e-release-1.24", { branch: "1.24" }],
    ["(?<word>\\w+) \\k<word>", "is not not ready", { word: "not" }],
    ["(?<long>a{1200})", "a".repeat(1200), { long: "a".repeat(1200) }],
    ["(?<mark>🔥+)", "on 🔥🔥", { mark: "🔥🔥" }],
  ])("%s gives its named groups", (source, text, groups) =>
    expect({ ...parsePattern(source).exec(text).groups }).toEqual(groups),
  );

  test.each([".*operator.* is not ready", "(?!x).*operator.*(?<!y) is not ready"])(
    "%s gets through a long line that nearly matches",
    (pattern) => {
      const name = errorNamer([{ name: "Not ready", pattern }]);
      const line = "operator ".repeat(3400);
      expect(name(line, errorOf("other")).title).toBe("other");
      expect(name(`${line}is not ready`, errorOf("other")).title).toBe("Not ready");
    },
  );

  test("that backtracks without end is stopped, and then switched off with a warning", () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const pattern = parsePattern("^(a+)+(?=b)");
    expect(pattern.test("aab")).toBe(true);
    for (let i = 0; i < 100; i++) expect(pattern.test("a".repeat(60))).toBe(false);
    expect(warn).toHaveBeenCalledTimes(4);
    expect(warn.mock.lastCall[0]).toContain("switched off");
    warn.mockRestore();
  });
});

test("a stranger's pattern runs in linear time or not at all", () => {
  expect(parseStrangersPattern("^timed out$", "im").test("a\nTimed Out\nb")).toBe(true);
  expect(parseStrangersPattern("(a+)+$").test(`${"a".repeat(5000)}!`)).toBe(false);
  for (const source of ["(a)\\1", "a(?=b)", "(", ".{1000}".repeat(9)]) expect(parseStrangersPattern(source)).toBeNull();
});

describe("a glob", () => {
  test("matches what picomatch does", () => {
    const pieces = "a b 1 - . +a * ** ? [ab] [^a] [!a] [0-9] [[:digit:]] {a,b} {a*,} {1..3} (a|b) \\* : , $".split(" ");
    const names = fc.array(madeOf([..."ab12-*+:/", "a.b"], 4), { minLength: 10 });
    fc.assert(
      fc.property(madeOf(pieces, 4), names, (glob, names) => {
        const released = picomatch(glob, { bash: true, dot: true, noextglob: true, nonegate: true });
        const jobs = names.filter((name) => !/^\/|\/$|\/\//.test(name));
        expect(jobs.filter(jobMatcher([glob]))).toEqual(jobs.filter((job) => released(job)));
      }),
      SEEDED,
    );
  });

  test("of many wildcards fails at once", () => {
    const job = "periodic-cluster-api-provider-azure-apiversion-upgrade-main";
    expect(jobMatcher([`${"*?".repeat(12)}!`])(job)).toBe(false);
    expect(jobMatcher(["*?".repeat(12)])(job)).toBe(true);
  });

  test("that is too long to read quickly is refused in a config, and matches nothing elsewhere", () => {
    const glob = "{".repeat(30_000) + "}".repeat(30_000);
    expect(jobMatcher([glob])("e2e")).toBe(false);
    expect(() => parseConfig(JSON.stringify({ sources: [{ url: "x", jobs: glob }] }), "f")).toThrow("8192 characters");
  });

  test("made of a job's name matches that job alone", () => {
    const name = madeOf([...'ab *?[]{},()|\\"!+.'], 6);
    fc.assert(
      fc.property(name, name, (job, other) => {
        expect([job, other].map(jobMatcher([literalGlob(job)]))).toEqual([true, other === job]);
        expect(literalPrefix(literalGlob(job))).toBe(job);
      }),
      SEEDED,
    );
  });
});
