import { seeded, type Random } from "@/ingest/demo/random";
import { DAY, HOUR, MINUTE } from "@/lib/base/time";
import type { Cause } from "@/lib/domain/pull/blame";

/** The rates of an invented repository. Each chance is for one run or one PR, as its name says. */
export interface World {
  days: number;
  pulls: number;
  /** A flake for each rate. The e2e job shares its flakes and outages with a periodic twin. */
  flakes: { unit: number[]; e2e: number[] };
  /** That an e2e run fails with an error that never comes again. */
  oneOffFlake: number;
  outages: number;
  periodicHours: number;
  /** That a PR has a bug of its own, and that such a bug is a compile error. */
  bug: number;
  compileError: number;
  /** That a PR forgets to generate files, which fails the verify job with its one message. */
  stale: number;
  /** That an author answers a failure with a rerun and not a push, knowing nothing of its cause. */
  rerun: number;
  /** That a bug fails every test with the words of a flake, and that a PR conflicts, which only the log shows. */
  mimic: number;
  conflict: number;
  /** That a rerun is aborted, and that an author who meets an outage runs nothing until well after its end. */
  abort: number;
  wait: number;
}

export interface SimulatedRun {
  job: string;
  at: number;
  finishedAt: number;
  pull?: number;
  head?: string;
  base: string;
  failures: { test: string; text: string }[];
  /** Set if the run did not merge or compile, and so ran no test. */
  log?: string;
  /** A rerun that was aborted, with the truth of the failure before it. */
  isAborted?: boolean;
  /** Its author still waits at this time, although its outage is over and the periodic has run several times. */
  stillWaitingAt?: number;
  /** Why it really failed. With several causes, the author's own comes first, and then an outage. */
  truth?: Exclude<Cause, "cant-tell">;
}

const START = Date.UTC(2026, 0, 5);
const JOBS = ["unit", "e2e", "verify"] as const;
const MINUTES = { unit: 10, e2e: 50, verify: 5 };
const MOST_ROUNDS = 10;
/** That a push mends what was wrong, and that a green PR is pushed to again after its review. */
const MENDS = 0.7;
const REVIEWED = 0.3;

type Job = (typeof JOBS)[number];
type Fault = { job: Job; text: string; isInLog?: boolean; tests?: string[] };

const CONFLICT = "CONFLICT (content): Merge conflict in go.mod\nAutomatic merge failed; fix conflicts and then commit.";
const OTHER_TESTS = ["starts", "stops", "scales"];
const PERIODICS_WAITED = 4;

const NOUNS = "gear lid valve spring lever belt wheel pump hinge dial crank piston rotor shaft clamp hose".split(" ");
const STATES = "stuck loose missing bent cold empty late twisted worn blocked stale locked split slow".split(" ");

/** Errors in plain words and never the same twice, so that the score is the rule's and not the grouping's. */
function errorInventor(random: Random): () => string {
  const used = new Set<string>();
  return function invent(): string {
    const [owner, part, place] = [random.pick(NOUNS), random.pick(NOUNS), random.pick(NOUNS)];
    const text = `the ${owner} ${part} is ${random.pick(STATES)} near the ${place}`;
    return used.has(text) ? invent() : (used.add(text), text);
  };
}

/** Every run of an invented repository, oldest first. */
export function simulate(world: World, seed: number): SimulatedRun[] {
  const random = seeded(seed);
  const invent = errorInventor(random);
  const end = START + world.days * DAY;
  const flakesOf = (rates: number[]) => rates.map((rate) => ({ rate, text: invent() }));
  const flakes = { unit: flakesOf(world.flakes.unit), e2e: flakesOf(world.flakes.e2e), verify: [] };
  // Some outages come back with the same error.
  const outageTexts = Array.from({ length: world.outages }, invent);
  const outages = outageTexts.map(() => {
    const from = random.between(START, end);
    return { from, to: from + random.between(6, 48) * HOUR, text: random.pick(outageTexts) };
  });
  const merges = Array.from({ length: world.pulls }, () => random.between(START, end));
  const runs: SimulatedRun[] = [];

  function run(job: Job, at: number, change?: { pull: number; head: string; faults: Fault[] }): SimulatedRun {
    const own = change?.faults.filter((fault) => fault.job === job) ?? [];
    const down = outages.filter(({ from, to }) => job === "e2e" && at >= from && at < to);
    const flaked = flakes[job].filter(({ rate }) => random.chance(rate)).map(({ text }) => text);
    if (job === "e2e" && random.chance(world.oneOffFlake)) flaked.push(invent());
    const log = own.find(({ isInLog }) => isInLog)?.text;
    const causes: Omit<Fault, "job">[] = [...own, ...down, ...flaked.map((text) => ({ text }))];
    const failed = new Map(causes.flatMap(({ text, tests = [text] }) => tests.map((test) => [test, text] as const)));
    const failures = log ? [] : [...failed].map(([test, text]) => ({ test, text }));
    const truth = own[0] ? "likely-this-pr" : down[0] ? "broken-for-everyone" : flaked[0] ? "known-flake" : undefined;
    runs.push({
      job: `synthetic-${change ? "pull" : "periodic"}-${job}`,
      at: Math.round(at / 1000) * 1000,
      finishedAt: Math.round(at / 1000) * 1000 + MINUTES[job] * MINUTE,
      pull: change?.pull,
      head: change?.head,
      base: `base ${merges.filter((time) => time < at).length}`,
      failures,
      log,
      truth,
    });
    return runs.at(-1)!;
  }

  function drawFaults(): Fault[] {
    const faults: Fault[] = random.chance(world.stale)
      ? [{ job: "verify", text: "generated files are out of date" }]
      : [];
    if (random.chance(world.conflict)) return JOBS.map((job) => ({ job, text: CONFLICT, isInLog: true }));
    if (!random.chance(world.bug)) return faults;
    if (random.chance(world.mimic)) {
      const { text } = random.pick(flakes.e2e);
      return [...faults, { job: "e2e", text, tests: [text, ...OTHER_TESTS] }];
    }
    const isCompileError = random.chance(world.compileError);
    const name = invent().replace(/ (\w)/g, (_, letter: string) => letter.toUpperCase());
    const text = isCompileError
      ? `pkg/${random.pick(NOUNS)}.go:${random.whole(9, 400)}:2: undefined: ${name}`
      : invent();
    return [...faults, { job: random.pick(["unit", "e2e"] as const), text, isInLog: isCompileError }];
  }

  /** When an author who waits for this outage comes back, unless another has begun by then. */
  function endOfWait({ at }: SimulatedRun): number | undefined {
    const over = Math.max(...outages.flatMap(({ from, to }) => (at >= from && at < to ? to : [])));
    const back = over + PERIODICS_WAITED * world.periodicHours * HOUR;
    return back < end && !outages.some(({ from, to }) => from < back && to > over) ? back : undefined;
  }

  for (let at = START; at < end; at += world.periodicHours * HOUR) run("e2e", at);
  for (let pull = 1; pull <= world.pulls; pull++) {
    let at = START + ((pull - random.between(0, 1)) / world.pulls) * (end - START);
    let change = { pull, head: `${pull} first`, faults: drawFaults() };
    let due: readonly Job[] = JOBS;
    for (let round = 0; round < MOST_ROUNDS && at < end; round++) {
      const failed = due.map((job) => ({ job, ran: run(job, at, change) })).filter(({ ran }) => ran.truth);
      const red = failed.map(({ job }) => job);
      const down = failed.find(({ ran }) => ran.truth === "broken-for-everyone")?.ran;
      if (down && random.chance(world.wait)) at = (down.stillWaitingAt = endOfWait(down)) ?? at;
      if (red.length === 0 && !random.chance(REVIEWED)) break;
      const isRerun = red.length > 0 && random.chance(world.rerun);
      if (!isRerun)
        change = { pull, head: `${pull} ${round}`, faults: change.faults.filter(() => !random.chance(MENDS)) };
      if (isRerun && random.chance(world.abort)) {
        at = Math.round((at + HOUR) / 1000) * 1000;
        const aborted = { at, finishedAt: at + MINUTE, isAborted: true, failures: [], log: undefined };
        runs.push(...failed.map(({ ran }) => ({ ...ran, ...aborted, stillWaitingAt: undefined })));
      }
      due = isRerun ? red : JOBS;
      at += random.between(1, isRerun ? 4 : 16) * HOUR;
    }
  }
  return runs.sort((a, b) => a.at - b.at);
}

const TYPICAL: World = {
  days: 60,
  pulls: 300,
  flakes: { unit: [0.02, 0.005], e2e: [0.12, 0.05, 0.02, 0.005] },
  oneOffFlake: 0.005,
  outages: 4,
  periodicHours: 4,
  bug: 0.2,
  compileError: 0.25,
  stale: 0.12,
  rerun: 0.7,
  mimic: 0.1,
  conflict: 0.02,
  abort: 0.1,
  wait: 0.5,
};

export const WORLDS = {
  typical: TYPICAL,
  "very flaky": { ...TYPICAL, flakes: { unit: [0.08, 0.03], e2e: [0.35, 0.15, 0.05, 0.01] }, oneOffFlake: 0.02 },
  "few flakes, many bugs": { ...TYPICAL, flakes: { unit: [0.01], e2e: [0.04, 0.01] }, bug: 0.35, stale: 0.25 },
  "many outages": { ...TYPICAL, outages: 12, periodicHours: 2 },
  "few reruns": { ...TYPICAL, rerun: 0.3 },
  quiet: { ...TYPICAL, pulls: 100, periodicHours: 24 },
} satisfies Record<string, World>;

/** The first world's seed, and each next world takes the next. The rule's thresholds were chosen on other seeds. */
export const SEED = 1;
