import { MISTAKE } from "./stock-phrases";
import { ownWordsIn } from "./vocabulary";

const JVM_LIBRARY = String.raw`java|javax|jdk|sun|kotlinx?|scala|junit|spock|akka\.testkit|io\.(?:kotest|mockk)|com\.google\.common|org\.(?:junit|testng|scalatest|opentest4j|assertj|hamcrest|mockito|awaitility|gradle|apache\.maven|spockframework|testcontainers|springframework\.test|codehaus)`;
const DOTNET_LIBRARY = String.raw`System|Xunit|NUnit|FluentAssertions|Shouldly|Moq|NSubstitute|Microsoft\.VisualStudio`;

/** Code that is not the project's own. */
const LIBRARY = new RegExp(
  [
    String.raw`node_modules|node:internal|[( ]internal/[\w/]+\.js|(?:site|dist)-packages|/lib/python\d|/gems/|/rustc/|\blibcore/|/\.cargo/`,
    String.raw`/src/(?:runtime|testing|reflect)/\w+\.go|/(?:onsi|stretchr)/|\bvendor/(?=\S*\.(?:php|js):)`,
    String.raw`\b(?:test_?utils?|\w*(?:TestSupport|TestUtils?|Matchers?|Assert(?:s|ions)?))\.\w+:`,
    String.raw`^at (?:[\w.@]+/+)?(?:${JVM_LIBRARY}|${DOTNET_LIBRARY})\.`,
    // A source map, a bundler or an older Node leaves out the folder, so the class or the file's name must tell.
    String.raw`^at (?:new )?Assert(?:ion)?(?:Error)?[. ]|[(/ ](?:expect|assert|should|chai|sinon|jasmine|qunit|mocha)\.js:|\(timers\.js:`,
  ].join("|"),
);

/** A frame's function, as Python, pytest and Ruby print it, and as the JVM, .NET and JavaScript do. */
const FUNCTION = /(?:^File .*, in |:\d+: ?in [`']?(?:\S*[#.])?)(\w+)\W?$|^at (?:async )?(?:\S*\.)?(\w+) ?\(/;
/** Go's tests and testify print no function, so a file's name stands for it. */
const GO_FILE = /Error Trace:\s+(?:\S*\/)?(\w+)(?<!_test)\.go:|^(\w+)(?<!_test)\.go:\d+:/;
const ASSERTS = /^_*assert/i;
const WAITS = /^_*(?:expect|a?wait|poll|retry|eventually|until)/i;
/** A runner calls a test by reflection, and a test may be named like a helper. */
const CALLS_TEST = /^at \S*(?:\.reflect\.|System\.(?:Reflection|RuntimeMethodHandle)\.)/;
const NULL_ACCESS = /\bNull(?:Pointer|Reference)Exception\b/;

/** The lines that may give a place. Unrelated failures pass through a library, and through a project's `assert_equal`
 * or `wait_until`. A helper whose name says what it checks or awaits stays, and so does a `poll` that crashed. */
export function ownFrames(lines: readonly string[]): string[] {
  const hasCrashed = lines.some((line) => MISTAKE.test(line) || NULL_ACCESS.test(line));
  // A timer's callback that stops a test runs apart from it. Any other may hold the test's own assertion.
  const isLate = /\btime(?:d ?)?out|\bexceeded/i.test(lines[0] ?? "");
  return lines.filter((line, index) => {
    if (!/[:(]\d|line \d/.test(line) || (isLate && line.startsWith("at Timeout."))) return false;
    const name = (FUNCTION.exec(line) ?? GO_FILE.exec(line))?.slice(1).find(Boolean) ?? "";
    const isHelper =
      (ASSERTS.test(name) || (WAITS.test(name) && !hasCrashed)) && !CALLS_TEST.test(lines[index + 1] ?? "");
    return !LIBRARY.test(line) && !(isHelper && ownWordsIn(name).length === 0);
  });
}
