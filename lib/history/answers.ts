import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Span } from "./columns";

/** In runs and failures over all answers, each of which takes some tens of bytes at most. */
const MAX_HELD = 1_500_000;
/** What an answer costs when it is empty. */
const LEAST_SIZE = 100;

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

  /** The answers to one question about each of these IDs. `find` is asked only about those that are not known. */
  ofEach<Answer>(
    question: string,
    ids: readonly string[],
    find: (ids: readonly string[]) => Answer[],
    sizeOf: (answer: Answer) => number,
  ): Answer[] {
    const { memory } = this;
    if (!memory) return find(ids);
    this.stamp ??= hash("sha1", Buffer.from(Float64Array.from(this.spans.flatMap(extentOf)).buffer));
    const keyOf = (id: string) => `${this.stamp} ${question} ${id}`;
    const known = new Map(ids.map((id) => [id, memory.get(keyOf(id))]));
    const unknown = [...known.keys()].filter((id) => !known.get(id));
    (unknown.length > 0 ? find(unknown) : []).forEach((answer, index) => {
      known.set(unknown[index]!, { answer });
      memory.set(keyOf(unknown[index]!), { answer }, { size: LEAST_SIZE + sizeOf(answer) });
    });
    return ids.map((id) => known.get(id)!.answer as Answer);
  }

  to<Answer>(question: string, find: () => Answer, sizeOf: (answer: Answer) => number): Answer {
    return this.ofEach(question, [""], () => [find()], sizeOf)[0]!;
  }
}

const extentOf = ({ job, series, start, end }: Span) => [job.version, series.serial, start, end];
