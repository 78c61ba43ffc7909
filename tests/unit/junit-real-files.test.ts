import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { readJUnit, readRunFiles } from "../support/junit";
import { ARTIFACTS, noData } from "../support/shared-data";

const contentOf = (name) => readFileSync(path.join(ARTIFACTS, name));
const read = (name, chunkSize?) => readJUnit(contentOf(name), chunkSize);
const testsIn = async (name) => (await readRunFiles({ [name]: contentOf(`junit/${name}`) })).tests;
const count = (tests, status) => tests.filter((test) => test.status === status).length;
const expected = noData ? [] : Object.entries(JSON.parse(contentOf("cases.json").toString()));

describe.skipIf(noData)("real JUnit files", () => {
  it.each(expected.filter(([, counts]) => typeof counts === "object"))("counts %s", async (name, counts) => {
    expect(await read(name)).toMatchObject({ ...(counts as object), problem: null });
    expect((await readRunFiles({ name: contentOf(name) })).warnings).toEqual([]);
  });

  it.each(["kettle-malformed.xml", "pytest-truncated.xml"])("names what is wrong with %s", async (name) => {
    expect((await read(`junit/${name}`)).problem).toMatch(/^ends mid-element at line \d+/);
  });

  it("finds OpenShift's 113 flakes and its one real failure", async () => {
    const tests = await testsIn("2054949173278543872-e2e-monitor-tests__20260514-171907.xml");
    expect([count(tests, "flaky"), count(tests, "failed")]).toEqual([113, 1]);
  });

  it("tells Surefire's flaky test from the one that failed every rerun", async () => {
    const [flaky, failed] = await testsIn("surefire-flaky-rerun.xml");
    expect(flaky).toMatchObject({ status: "flaky", message: expect.stringMatching(/^flaky failure 1\nflaky stack/) });
    expect(failed).toMatchObject({ status: "failed", message: "failure\nstacktrace" });
  });

  it("takes the reason for Bazel's exit code from its log", async () => {
    expect((await testsIn("bazel.xml"))[0].message).toMatch(/^Traceback[^]*named 'non_existent_package'$/);
  });

  it("strips Ginkgo's mangled colour codes", async () => {
    expect(contentOf("junit/ginkgo-v2-failures.xml").toString()).toContain("\ufffd[0m");
    const tests = await testsIn("ginkgo-v2-failures.xml");
    expect(tests.map(({ message }) => message).join()).not.toMatch(/\ufffd|\[0m/);
    expect(count(tests, "failed")).toBe(19);
  });

  it("keeps every conformance test apart once labels are dropped", async () => {
    expect(await testsIn("ginkgo-v2-k8s-conformance.xml")).toHaveLength(446);
  });

  it("reads the same whatever the size of the chunks", async () => {
    expect(await read("junit/ginkgo-v2-failures.xml", 61)).toEqual(await read("junit/ginkgo-v2-failures.xml"));
  });
});
