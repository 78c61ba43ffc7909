import { execFileSync, spawnSync } from "node:child_process";

/** Only the parsing is timed: not Python's start, reading the file, counting, or freeing the tree. */
const SCRIPT = `
import json, sys, time
import xml.etree.ElementTree as ET
seconds = cases = 0
for name in sys.argv[1:]:
    with open(name, "rb") as file:
        content = file.read()
    start = time.perf_counter()
    root = ET.fromstring(content)
    seconds += time.perf_counter() - start
    cases += sum(1 for _ in root.iter("testcase"))
    del root
print(json.dumps({"seconds": seconds, "cases": cases}))
`;

export function pythonVersion(): string | null {
  const { status, stdout } = spawnSync("python3", ["--version"], { encoding: "utf8" });
  return status === 0 ? stdout.trim() : null;
}

export function parseWithElementTree(files: readonly string[]): { seconds: number; cases: number } {
  return JSON.parse(execFileSync("python3", ["-c", SCRIPT, ...files], { encoding: "utf8" }));
}
