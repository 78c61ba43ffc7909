import { describe, expect, it } from "vitest";
import { mergeTests, readTests } from "@/ingest/parse/merge-tests";

const passed = (name, more = {}) => ({
  suite: "s",
  classname: "c",
  name,
  status: "passed" as const,
  seconds: 1,
  message: null,
  ...more,
});
const failed = (name, message = "boom") => ({ ...passed(name), status: "failed" as const, message });
const statuses = (...files) => mergeTests(files).map(({ status }) => status);

describe("merging a run's cases", () => {
  it("calls a test flaky if it fails and passes, in either order and across files", () => {
    for (const files of [[[failed("t"), passed("t")]], [[passed("t")], [failed("t")]]]) {
      expect(mergeTests(files)).toMatchObject([{ status: "flaky", message: "boom", seconds: 2 }]);
    }
  });

  it("keeps the status of a test that is merely repeated", () => {
    expect(statuses([passed("a"), passed("a"), failed("b"), failed("b")])).toEqual(["passed", "failed"]);
  });

  it("keeps apart namesakes from different packages", () => {
    expect(statuses([failed("TestNew"), passed("TestNew", { classname: "other" })])).toEqual(["failed", "passed"]);
  });

  it.each([
    "[BeforeSuite]",
    "[AfterSuite]",
    "[SynchronizedBeforeSuite]",
    "[SynchronizedAfterSuite]",
    "[ReportBeforeSuite]",
    "[ReportAfterSuite] report",
    "[DeferCleanup (Suite)]",
    "BeforeSuite",
    "",
  ])("fails %j if it failed in any process", (name) => {
    expect(mergeTests([[passed(name), failed(name), passed(name)]])).toMatchObject([{ status: "failed", seconds: 1 }]);
  });

  it.each([
    "SynchronizedBeforeSuite failed on Ginkgo parallel process #1",
    "Process #1 disappeared before SynchronizedBeforeSuite could report back",
  ])("folds the echo %j into its cause", (echo) => {
    for (const messages of [
      [echo, "no quota", echo],
      ["no quota", echo],
    ]) {
      const cases = messages.map((message) => failed("[SynchronizedBeforeSuite]", message));
      expect(readTests([cases]).tests).toMatchObject([{ status: "failed", message: "no quota" }]);
    }
  });

  it("gives a spec one identity whatever its labels, and keeps its own name", () => {
    const tests = mergeTests([[failed("[It] scales [aks]")], [passed("[It] scales [aks, ha]")]]);
    expect(tests).toMatchObject([{ identity: "[It] scales", name: "[It] scales [aks]", status: "flaky" }]);
  });

  it("does not take two specs of one file that differ in their brackets for a flake", () => {
    expect(statuses([failed("[It] mounts [ext4]"), passed("[It] mounts [xfs]")])).toEqual(["failed", "passed"]);
  });
});
