import path from "node:path";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import type { Row } from "../row";
import { scoreAdvice, scoreInWords, syncAndAsk, writeBucket } from "./score";
import { SEED, simulate, WORLDS } from "./world";

const LEAST_RIGHT = 0.8;
const MOST_WRONG = 0.02;

export async function benchAdvice(folder: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [index, [name, world]] of Object.entries(WORLDS).entries()) {
    const runs = simulate(world, SEED + index);
    const bucket = path.join(folder, `world-${index}`);
    writeBucket(bucket, runs);
    process.env.DATABASE_URL = `file:${bucket}.db`;
    await migrate(path.join(import.meta.dirname, "../../prisma"));
    const score = await scoreAdvice(runs, await syncAndAsk(bucket)).finally(disconnect);
    console.error(`  ${name}: ${scoreInWords(score)}`);
    const flakes = runs.filter(({ pull, truth }) => pull && truth === "known-flake").length;
    rows.push({
      work: `"Is it this PR?" after each failure, in a simulated repository: ${name}`,
      measured: scoreInWords(score),
      baseline: `always "flake": ${scoreInWords({ ...score, right: flakes, wrong: score.answers - flakes })}`,
      target: `${LEAST_RIGHT * 100}% right, at most ${MOST_WRONG * 100}% wrong`,
      met: score.right >= LEAST_RIGHT * score.answers && score.wrong <= MOST_WRONG * score.answers,
    });
  }
  return rows;
}
