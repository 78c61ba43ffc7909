import { database } from "./client";

/** The error and the test of the last failure of a test that was stored. */
export async function findNewestFailedTest(): Promise<{ errorId: string; testId: string } | null> {
  const failure = await (
    await database()
  ).failure.findFirst({
    where: { caseId: { not: null } },
    orderBy: { id: "desc" },
    select: { errorId: true, case: { select: { testId: true } } },
  });
  return failure && { errorId: failure.errorId, testId: failure.case!.testId };
}

/** The PR with the highest number among the stored runs. */
export async function findNewestPull(): Promise<{ repo: string; pull: number } | null> {
  const run = await (
    await database()
  ).run.findFirst({
    where: { pull: { not: null }, repo: { contains: "/" } },
    orderBy: { pull: "desc" },
    select: { repo: true, pull: true },
  });
  return run && { repo: run.repo!, pull: run.pull! };
}
