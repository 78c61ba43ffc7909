import { groupBy } from "@/lib/base/collections";
import { database, writeTransaction } from "@/lib/db/client";
import { newVersion } from "@/lib/db/jobs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { jsonList, selectArrays } from "@/lib/db/sql";
import { isGinkgoName, isSuiteNode, nameHashOf, testIdOf, withoutLabels } from "@/lib/domain/run/test-identity";

const LINKED_UP_TO = "importsLinkedUpTo";
const CASES_AT_ONCE = 1000;
/** Kettle puts the suite's name and a space before a test's, and suite names are short. */
const MAX_SUITE_WORDS = 12;

interface Spelling {
  testId: string;
  suite: string;
  classname: string;
  name: string;
}

/** Joins each imported test to the one JUnit test that matches it, whichever was stored first. */
export async function linkImportedTests(): Promise<void> {
  const db = await database();
  const newest = String((await db.testCase.aggregate({ _max: { id: true } }))._max.id ?? 0);
  if (newest === ((await readSetting(db, LINKED_UP_TO)) ?? "0")) return;

  for (let after = 0; ;) {
    const imported = await db.testCase.findMany({
      where: { imported: true, id: { gt: after } },
      orderBy: { id: "asc" },
      take: CASES_AT_ONCE,
    });
    if (imported.length === 0) break;
    after = imported.at(-1)!.id;
    const readings = imported.map(readingsOf);
    const hashes = new Set(readings.flat().map(({ nameHash }) => nameHash));
    const known = await findJUnitSpellings([...hashes]);
    const changes = imported.flatMap((current, index) => {
      const match = readings[index]!.map((reading) => matchOf(reading, known.get(reading.nameHash) ?? [])).find(
        Boolean,
      );
      const unlinked = {
        testId: testIdOf("", withoutLabels(current.name)),
        suite: current.suite,
        classname: "",
        name: current.name,
      };
      const data = match ?? (current.classname ? unlinked : current);
      if (data.testId === current.testId && data.name === current.name) return [];
      return { where: { id: current.id }, data: { ...data, formerTestId: current.formerTestId ?? current.testId } };
    });
    if (changes.length === 0) continue;
    await writeTransaction(async (tx) => {
      for (const change of changes) await tx.testCase.update(change);
      // A test that joins another takes its ID, which changes the history of the jobs that have imported runs.
      await tx.job.updateMany({
        where: { runs: { some: { origin: "import" } } },
        data: { revision: newVersion() },
      });
    });
  }
  await writeTransaction((tx) => writeSetting(tx, LINKED_UP_TO, newest));
}

/** By the hash of their names. */
async function findJUnitSpellings(nameHashes: string[]) {
  const rows = await selectArrays<[string, string, string, string, string, imported: unknown]>(
    ['"nameHash", "testId", suite, classname, name, imported'],
    `"TestCase" WHERE "nameHash" IN ${jsonList("$1", "text")}`,
    JSON.stringify(nameHashes),
  );
  const spellings = rows.flatMap(([nameHash, testId, suite, classname, name, imported]) =>
    imported ? [] : { nameHash, testId, suite, classname, name },
  );
  return groupBy(spellings, ({ nameHash }) => nameHash);
}

/** Each way to divide Kettle's name into a suite and a test. */
function readingsOf({ suite, name }: Spelling) {
  if (name === "") return [{ suite, name, nameHash: nameHashOf(name) }];
  const words = `${suite} ${name}`.trim().split(" ");
  return words.slice(0, MAX_SUITE_WORDS + 1).map((_, cut) => {
    const rest = words.slice(cut).join(" ");
    return { suite: words.slice(0, cut).join(" "), name: rest, nameHash: nameHashOf(rest) };
  });
}

function matchOf({ suite, name }: { suite: string; name: string }, namesakes: Spelling[]): Spelling | undefined {
  const inSuite = namesakes.filter((known) => suite !== "" && [known.suite, known.classname].includes(suite));
  // Without this, "Deferred TearDown" would join "TearDown", and one suite's set-up another's.
  const isDistinctive = suite === "" || (isGinkgoName(name) && !isSuiteNode(name));
  const candidates = inSuite.length > 0 || !isDistinctive ? inSuite : namesakes;
  const exact = candidates.filter((known) => known.name === name);
  const [match, ...others] = exact.length > 0 ? exact : candidates;
  if (!match || others.some(({ testId }) => testId !== match.testId)) return undefined;
  return { testId: match.testId, suite, classname: match.classname, name };
}
