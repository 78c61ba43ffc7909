import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { MIB } from "@/lib/base/limits";
import { memoryOf } from "@/lib/db/client";
import { findStoredJudgements } from "@/lib/db/derived/judgements";
import { JUDGE_VERSION } from "@/lib/judge/rules";

/** In characters of JSON. */
const MAX_HELD = 12 * MIB;

export type Question = "status" | "verdict" | "life" | "outage" | "onset" | "suspicion" | "regression";

/** One thing that the judge is asked. Its answer holds for as long as `inputs` is the same. */
export interface Asked<Answer> {
  subject: string;
  inputs: string;
  /** A history's `lagsAt`, for a question on so many jobs that the answer as last stored stands while that lags. */
  lagsAt?: string | null;
  judge(): Answer | Promise<Answer>;
}

/** It starts with the rules' version, by which alone an answer that may lag is looked up. The full stop at its end keeps
 * it from being the start of other inputs. */
export const inputsOf = ({ inputs, lagsAt }: Asked<unknown>): string =>
  `${JUDGE_VERSION} ${typeof lagsAt === "string" ? `as stored at ${lagsAt}` : inputs}.`;

interface Held {
  inputs: string;
  /** A promise only until it is known, since a promise keeps the request that made it alive. */
  answer: unknown;
}

const findMemory = () => memoryOf("judgements", () => new LRUCache<string, Held>({ maxSize: MAX_HELD }));

/** The answers as ingest/derive stored them. One whose inputs have changed since is judged here, by the same function, so
 * that a new run shows at once and everywhere. They are shared between requests, so must not be changed. */
export async function findJudgements<Answer>(question: Question, asked: readonly Asked<Answer>[]): Promise<Answer[]> {
  const memory = await findMemory();
  const keyOf = ({ subject }: Asked<Answer>) => `${question} ${subject}`;
  const heldFor = (one: Asked<Answer>) => [memory.get(keyOf(one))].find((held) => held?.inputs === inputsOf(one));
  const missing = asked
    .filter((one) => !heldFor(one))
    .map((one) => ({
      subject: one.subject,
      inputs: typeof one.lagsAt === "string" ? `${JUDGE_VERSION} ` : inputsOf(one),
    }));
  const stored = missing.length > 0 ? await findStoredJudgements(question, missing) : new Map<string, string>();

  async function read(one: Asked<Answer>) {
    // A fresh answer goes through JSON too, so that it cannot differ from a stored one.
    const text = stored.get(one.subject) ?? JSON.stringify(await letOthersRun().then(() => one.judge()));
    return { answer: JSON.parse(text) as unknown, size: text.length };
  }

  function hold(one: Asked<Answer>): Held {
    const [key, inputs] = [keyOf(one), inputsOf(one)];
    const answer = read(one).then(({ answer, size }) => {
      if (memory.peek(key) === held) memory.set(key, { inputs, answer }, { size });
      return answer;
    });
    answer.catch(() => memory.delete(key));
    const held: Held = { inputs, answer };
    memory.set(key, held, { size: 1 });
    return held;
  }

  const answers: Answer[] = [];
  for (const one of asked) answers.push((await (heldFor(one) ?? hold(one)).answer) as Answer);
  return answers;
}

export const findJudgement = async <Answer>(question: Question, asked: Asked<Answer>): Promise<Answer> =>
  (await findJudgements(question, [asked]))[0]!;
