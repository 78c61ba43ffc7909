import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Span } from "./columns";

/** In the items of all answers, each of which takes some tens of bytes at most. */
const MAX_HELD = 300_000;
/** What an answer costs when it is empty. */
const LEAST_SIZE = 10;

export type AnswerMemory = LRUCache<string, { answer: unknown }>;

export const newAnswerMemory = (): AnswerMemory => new LRUCache({ maxSize: MAX_HELD });

/** The answers that were given about some spans. Between two syncs most readers ask the same of every job's whole past,
 * and only the first has to wait for it. They are shared between requests, so must not be changed. */
export class Answers {
  private stamp: string | undefined;

  /** With no memory, nothing is kept. */
  constructor(
    readonly memory: AnswerMemory | undefined,
    private readonly spans: readonly Span[],
  ) {}

  private keyOf(question: string): string {
    return `${(this.stamp ??= stampOf(this.spans))} ${question}`;
  }

  private known<Answer>(question: string) {
    return this.memory?.get(this.keyOf(question)) as { answer: Answer } | undefined;
  }

  private keep<Answer>(question: string, answer: Answer, sizeOf: (answer: Answer) => number): Answer {
    this.memory?.set(this.keyOf(question), { answer }, { size: LEAST_SIZE + sizeOf(answer) });
    return answer;
  }

  to<Answer>(question: string, find: () => Answer, sizeOf: (answer: Answer) => number): Answer {
    return (this.known<Answer>(question) ?? { answer: this.keep(question, find(), sizeOf) }).answer;
  }

  /** The same for an answer that takes a query. */
  async inTime<Answer>(question: string, find: () => Promise<Answer>, sizeOf: (answer: Answer) => number) {
    return (this.known<Answer>(question) ?? { answer: this.keep(question, await find(), sizeOf) }).answer;
  }

  /** The answers to one question about each of these IDs. `find` is asked only about those that are not known. */
  ofEach<Answer>(
    question: string,
    ids: readonly string[],
    find: (ids: readonly string[]) => Answer[],
    sizeOf: (answer: Answer) => number,
  ): Answer[] {
    const known = new Map(ids.map((id) => [id, this.known<Answer>(`${question} ${id}`)]));
    const unknown = [...known.keys()].filter((id) => !known.get(id));
    (unknown.length > 0 ? find(unknown) : []).forEach((answer, index) =>
      known.set(unknown[index]!, { answer: this.keep(`${question} ${unknown[index]}`, answer, sizeOf) }),
    );
    return ids.map((id) => known.get(id)!.answer);
  }
}

function stampOf(spans: readonly Span[]): string {
  const extents = new Int32Array(4 * spans.length);
  let next = 0;
  for (const { job, series, start, end } of spans) {
    extents[next++] = job.id;
    extents[next++] = series.serial;
    extents[next++] = start;
    extents[next++] = end;
  }
  return hash("sha1", Buffer.from(extents.buffer), "base64url");
}
