import { readFirstFrom, type Reading, type Usage } from "./junit";
import type { JUnitCase } from "./junit-case";

export interface Task {
  path: string;
  content: Uint8Array;
  before: Usage;
}

/** A suite or classname that repeats the previous case's is left out, since a message copies each string anew. */
export interface Answer extends Omit<Reading, "report"> {
  report: Omit<Reading["report"], "cases">;
  cases: (Omit<JUnitCase, "suite" | "classname"> & { suite: string | null; classname: string | null })[];
}

/** The entry point of a worker thread. */
export default async function readInWorker({ path, content, before }: Task): Promise<Answer> {
  async function* bytes() {
    yield content;
  }
  const { report: whole, ...reading } = await readFirstFrom(path, bytes(), before);
  const { cases, ...report } = whole;
  return {
    ...reading,
    report,
    cases: cases.map((testCase, index) => ({
      ...testCase,
      suite: testCase.suite === cases[index - 1]?.suite ? null : testCase.suite,
      classname: testCase.classname === cases[index - 1]?.classname ? null : testCase.classname,
    })),
  };
}
