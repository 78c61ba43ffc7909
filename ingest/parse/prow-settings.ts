import { maskSecrets } from "@/lib/base/mask";
import { oneLine, shorten } from "@/lib/base/text";
import { isSameRepo } from "@/lib/domain/run/run";
import type { Settings } from "@/lib/domain/run/settings";
import { VERSION_KEYS, type ProwFiles } from "./prow-json";
import { asSha } from "./prow-revision";

const MOST_SETTINGS = 150;
const LONGEST_VALUE = 4000;
/** Prow gives these to each run. */
const OF_ONE_RUN = /^(BUILD_ID|BUILD_NUMBER|PROW_JOB_ID|JOB_SPEC|PULL_\w+)$/;

type Entry = [name: string, value: string | null | undefined];

function ofContainers({ "prowjob.json": prowjob }: ProwFiles): Entry[] {
  const containers = prowjob?.spec?.pod_spec?.containers ?? [];
  return containers.flatMap(({ name, image, command = [], args = [], env = [], resources = {} }, index) => {
    const entries: Entry[] = [
      ["image", image],
      ["command", [...command, ...args].join(" ")],
      ...Object.entries(resources).flatMap(([kind, amounts = {}]) =>
        Object.entries(amounts).map(([what, amount]): Entry => [`${what} ${kind.slice(0, -1)}`, amount]),
      ),
      ...env.flatMap(({ name, value }): Entry[] => (name && !OF_ONE_RUN.test(name) ? [[`env ${name}`, value]] : [])),
    ];
    return entries.map(([key, value]): Entry => [index === 0 ? key : `${name ?? index}: ${key}`, value]);
  });
}

/** The commit of another repo is known only where the job pins it, or where the clone records were read anyway. */
function ofOtherRepos(files: ProwFiles, own: string | null): Entry[] {
  const cloned = (files["clone-records.json"] ?? []).map(({ refs, final_sha }) => ({ ...refs, base_sha: final_sha }));
  return [...(files["prowjob.json"]?.spec?.extra_refs ?? []), ...cloned].flatMap((refs): Entry[] => {
    const repo = `${refs.org}/${refs.repo}`;
    if (!refs.org || !refs.repo || isSameRepo(repo, own ?? "")) return [];
    return [
      [`branch of ${repo}`, files["prowjob.json"] && refs.base_ref],
      [`commit of ${repo}`, asSha(refs.base_sha)],
    ];
  });
}

/** What a run was set up with, from the files that were read for its result. `undefined` if they say nothing of that. */
export function settingsOf(files: ProwFiles, repo: string | null): Settings | undefined {
  const { "finished.json": finished, "prowjob.json": prowjob } = files;
  const entries: Entry[] = [
    ["cluster", prowjob?.spec?.cluster],
    ["version job-version", finished?.["job-version"]],
    ...VERSION_KEYS.map((key): Entry => [`version ${key}`, finished?.metadata?.[key]]),
    ...ofOtherRepos(files, repo),
    ...ofContainers(files),
  ];
  const given = entries.filter((entry): entry is [string, string] => Boolean(entry[1])).slice(0, MOST_SETTINGS);
  if (given.length === 0) return undefined;
  const masked = Object.entries(maskSecrets(Object.fromEntries(given)));
  return Object.fromEntries(masked.map(([name, value]) => [name, shorten(oneLine(value), LONGEST_VALUE)]));
}
