/** What a run was set up with, by name. */
export type Settings = Record<string, string>;

export interface SettingChange {
  name: string;
  before: string | null;
  after: string | null;
}

/** These are known only of some runs, and differ between most. */
export const isVersion = (name: string): boolean => /^(version|commit) /.test(name);

/** A setting is taken to move by itself once it has changed between half of the earlier runs. */
const RESTLESS = 0.5;
const MOST_CHANGES = 12;

/** A run that has no setting of its set-up does not say that they were all removed. */
function differences(before: Settings, after: Settings): SettingChange[] {
  const areSetUpsKnown = [before, after].every((one) => Object.keys(one).some((name) => !isVersion(name)));
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((name) => ({ name, before: was.get(name) ?? null, after: is.get(name) ?? null }))
    .filter((one) => one.before !== one.after)
    .filter((one) => (one.before !== null && one.after !== null) || (areSetUpsKnown && !isVersion(one.name)));
}

/** What changed at the last of each job's runs, less what changes on most runs anyway. What most jobs share comes first. */
export function findSettingChanges(jobs: readonly (readonly (Settings | undefined)[])[]): SettingChange[] {
  const found = new Map<string, { change: SettingChange; jobs: number }>();
  for (const runs of jobs) {
    const steps = runs.slice(1).map((after, index) => (after && runs[index] ? differences(runs[index], after) : null));
    const earlier = steps.slice(0, -1).filter((step) => step !== null);
    for (const change of steps.at(-1) ?? []) {
      const moves = earlier.filter((step) => step.some(({ name }) => name === change.name)).length;
      if (moves > 0 && moves >= RESTLESS * earlier.length) continue;
      const key = JSON.stringify(change);
      found.set(key, { change, jobs: (found.get(key)?.jobs ?? 0) + 1 });
    }
  }
  const ranked = [...found.values()].sort((a, b) => b.jobs - a.jobs || a.change.name.localeCompare(b.change.name));
  return ranked.slice(0, MOST_CHANGES).map(({ change }) => change);
}
