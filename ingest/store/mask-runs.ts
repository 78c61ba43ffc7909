import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { MIB } from "@/lib/base/limits";
import { maskSecrets, secretMask } from "@/lib/base/mask";
import type { RunRecord } from "@/lib/domain/run/run-record";

/** A server stores uploads between its answers. */
const TEXT_BETWEEN_PAUSES = MIB / 4;
const REMEMBERED = { max: 20_000, maxSize: 4 * MIB, sizeCalculation: (name: string) => name.length + 1 };

type Test = {
  identity?: string;
  suite: string;
  scope?: string;
  classname: string;
  name: string;
  message: string | null;
};

/** Masks the secrets in runs. It remembers tests' names, since most runs repeat the last one's. */
export class RunMask {
  private readonly mask = secretMask();
  private readonly names = new LRUCache<string, string>({ ...REMEMBERED, memoMethod: (name) => this.mask(name) });
  private sincePause = 0;

  /** What a run is filed under stays, since a sync finds it again by that. */
  async ofRun(record: RunRecord): Promise<RunRecord> {
    const { job, buildId, stored, tests, ...rest } = record;
    await this.pauseAfter(rest.failureText?.length ?? 0);
    const [maskedRest, maskedTests] = [maskSecrets(rest, this.mask), await this.ofTests(tests)];
    return maskedRest === rest && maskedTests === tests ? record : { ...record, ...maskedRest, tests: maskedTests };
  }

  /** Tests that differ only in a secret get numbered suites, or one would count as a retry of the other. */
  async ofTests<One extends Test>(tests: One[]): Promise<One[]> {
    let masked = tests;
    const namesakes = new Map<string, Map<string, number>>();
    const keyOf = ({ suite, scope, classname, name }: Test) => [suite, scope, classname, name].join("\n");
    for (const [index, test] of tests.entries()) {
      const { identity, suite, scope, classname, name, message } = test;
      const pause = this.pauseAfter(name.length + (message?.length ?? 0));
      if (pause) await pause;
      const isRenamed = [suite, scope, classname, name].some((text) => text && this.names.memo(text) !== text);
      const text = message && this.mask(message);
      if (!isRenamed && text === message) continue;
      const safe = { ...test, ...maskSecrets({ identity, suite, scope, classname, name }, this.mask), message: text };
      const numbers = namesakes.get(keyOf(safe)) ?? new Map<string, number>();
      const number = numbers.get(keyOf(test)) ?? numbers.size + 1;
      namesakes.set(keyOf(safe), numbers.set(keyOf(test), number));
      if (masked === tests) masked = [...tests];
      masked[index] = number > 1 ? { ...safe, suite: `${safe.suite} (${number})`.trim() } : safe;
    }
    return masked;
  }

  private pauseAfter(length: number): Promise<void> | undefined {
    if ((this.sincePause += length) < TEXT_BETWEEN_PAUSES) return undefined;
    this.sincePause = 0;
    return letOthersRun();
  }
}
