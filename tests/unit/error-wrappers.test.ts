import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const labelOf = (text, name = "a test") => labelFailure(text, name);
const idOf = (text) => labelOf(text).id;
const countOf = (text, ...parts) =>
  new Set(parts.map((part, at) => labelOf(text.replace("@", part), `t${at}`).id)).size;

const JAMMED = "the paper drawer of the till is missing";

test.each([`shop.errors.TillError: ${JAMMED}. Drawer: 3`, "assert 3 == 4\n +  where 3 = count()"])(
  "pytest's message for a fixture is that of its exception: %j",
  (raised) => {
    for (const phase of ["setup", "teardown"])
      expect(idOf(`failed on ${phase} with "${raised}"`)).toBe(idOf(`E   ${raised.replace("\n", "\nE   ")}`));
  },
);

test.each([
  `2 errors occurred:\n\t* 1 error occurred:\n\t* ${JAMMED}`,
  `1 error(s) occurred:\n\n* till.a: 1 error(s) occurred:\n\n* till.a: ${JAMMED}`,
  `1 error occurred: * 1 error occurred: * ${JAMMED}`,
])("a multierror is its item: %j", (list) => expect(labelOf(`a_test.go:3: ${list}`).title).toBe(JAMMED));

test("a command's line gives way to the error that it printed, but not to a remark", () => {
  const ran = "E   shop.CommandFailed: Error during the command: till -n @ open --wide.";
  expect(countOf(`${ran}\nE   error: ${JAMMED}`, "a", "b")).toBe(1);
  expect(labelOf(`${ran}\nE   error: ${JAMMED}`).title).toBe(JAMMED);
  expect(labelOf(`${ran}\nE   the paper cache is not warm`).title).toContain("till");
});

test.each([
  `Error Trace: a_test.go:3\nError: Received unexpected error "${JAMMED}"\nMessages: can't open the shop`,
  `a_test.go:3:\n c.Assert(err, IsNil)\n... value *errors.fundamental = ${JAMMED}\n ("${JAMMED}\\n")`,
])("an assertion gives way to the error that it got: %j", (text) => expect(labelOf(text).title).toBe(JAMMED));

test("Gradle's console gives a cause below its label", () => {
  const text = `java.lang.IllegalStateException: The service has FAILED\n  Caused by:\n  shop.TillException: ${JAMMED}`;
  expect(labelOf(text).title).toBe(JAMMED);
});

test.each([
  [`TillTest.opensDrawer:31->Base.open:7 » IllegalState ${JAMMED}`, JAMMED],
  [`[ERROR]   TillTest.opensDrawer » IO ${JAMMED}`, JAMMED],
  [`TillTest.opensDrawer:31 ${JAMMED} ==> expected: <1> but was: <2>`, JAMMED],
  ["TillTest>Base.opensDrawer:31 expected: <1> but was: <2>", "expected: … but was: … (at Base.java:31)"],
  ["TillTest.test:31 » NullPointer", "NullPointer (at TillTest.java:31)"],
  ["Till.swift:31 no sale today", "Till.swift:N no sale today"],
])("Surefire's summary %j is %j", (text, title) => expect(labelOf(text).title).toBe(title));

test("a lease is one error for every step, and another for each resource", () => {
  const text = (step, slice) =>
    `could not run steps: step ${step} failed: failed to acquire lease for "${slice}": resources not found`;
  expect(countOf(text("@", "red-quota"), "e2e-till", "e2e-cart")).toBe(1);
  expect(countOf(text("e2e-till", "@"), "red-quota", "blue-quota")).toBe(2);
});

test.each([
  `org.testcontainers.containers.ContainerLaunchException: Container startup failed
  at org.testcontainers.containers.GenericContainer.start(GenericContainer.java:3)
  at shop.Server.start(@.java:9)`,
  "[FAILED] Timed out after 1.001s.\nExpected process to exit.  It did not.\nIn [It] at: /a/@.go:9",
])("a library's words that name no container or process are placed: %j", (text) =>
  expect(labelOf(text.replace("@", "Till")).title).toMatch(/\(at Till\.\w+:9\)$/),
);

test("what a Go test wanted is its failure, and the values that it logged are not", () => {
  const failure = "a_test.go:4: paper rolls in the till: wanted 3, got 0";
  expect(idOf(`a_test.go:3: 0 0\n${failure}`)).toBe(idOf(failure));
});
