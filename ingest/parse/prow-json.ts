import { text as readAll } from "node:stream/consumers";
import { z } from "zod";
import { formatCount } from "@/lib/base/format";
import { LIMITS } from "@/lib/base/limits";
import { isProblem, Problem } from "@/lib/base/problem";
import { oneLine, shorten } from "@/lib/base/text";
import { isStorableTime, parseTime } from "@/lib/base/time";
import { textOf, tooLarge } from "./bytes";
import type { ReadableFile } from "./junit";

/** Ten years of Prow have written these files in many ways. A field that is not as expected counts as absent. */
const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(
  z.union([z.string(), z.int()]).transform((value) => shorten(oneLine(String(value)), 1000) || undefined),
);
const flag = maybe(z.boolean());
const isRealTime = (time: number | null) => time !== null && time > 0 && isStorableTime(time);
const unixTime = maybe(
  z
    .union([z.number(), z.string()])
    .transform((seconds) => Math.round(Number(seconds) * 1000))
    .refine(isRealTime),
);
const isoTime = maybe(
  z
    .string()
    .transform((value) => parseTime(value) ?? 0)
    .refine(isRealTime),
);
const repos = maybe(z.record(z.string(), text));

const refsSchema = z.object({
  org: text,
  repo: text,
  base_ref: text,
  base_sha: text,
  auxiliary: flag,
  pulls: maybe(z.array(z.object({ number: text, sha: text }))),
});

const labelsSchema = z.object({
  "prow.k8s.io/is-optional": text,
  "prow.k8s.io/refs.org": text,
  "prow.k8s.io/refs.repo": text,
  "prow.k8s.io/refs.base_ref": text,
});

const containerState = z.object({
  terminated: maybe(z.object({ reason: text, exitCode: maybe(z.int()), message: maybe(z.string()) })),
  waiting: maybe(z.object({ message: text })),
});
const containerStatuses = maybe(z.array(z.object({ name: text, state: maybe(containerState) })));

/** A setting is kept whole here, since its secrets must be masked before it is shortened. */
const setting = maybe(z.union([z.string(), z.number()]).transform(String));
const settings = maybe(z.record(z.string(), setting));
const containerSchema = z.object({
  name: text,
  image: setting,
  command: maybe(z.array(setting)),
  args: maybe(z.array(setting)),
  env: maybe(z.array(z.object({ name: text, value: setting }))),
  resources: maybe(z.object({ limits: settings, requests: settings })),
});

/** The keys of finished.json's `metadata` that name a version under test. */
export const VERSION_KEYS = [
  "job-version",
  "kubetest-version",
  "deployer-version",
  "node_os_image",
  "master_os_image",
] as const;
const versions = Object.fromEntries(VERSION_KEYS.map((key) => [key, text])) as Record<
  (typeof VERSION_KEYS)[number],
  typeof text
>;

export const PROW_FILES = {
  "started.json": z.object({ timestamp: unixTime, pull: text, repos, "repo-commit": text, "repo-version": text }),
  "finished.json": z.object({
    timestamp: unixTime,
    passed: flag,
    result: text,
    revision: text,
    "job-version": text,
    metadata: maybe(z.object({ repo: text, repos, "repo-commit": text, ...versions })),
  }),
  "prowjob.json": z.object({
    metadata: maybe(z.object({ labels: maybe(labelsSchema) })),
    spec: maybe(
      z.object({
        type: text,
        job: text,
        context: text,
        rerun_command: text,
        cluster: text,
        pod_spec: maybe(z.object({ containers: maybe(z.array(containerSchema)) })),
        refs: maybe(refsSchema),
        extra_refs: maybe(z.array(refsSchema)),
        decoration_config: maybe(z.object({ timeout: maybe(z.union([z.string(), z.number()])) })),
      }),
    ),
    status: maybe(
      z.object({
        state: text,
        description: text,
        url: text,
        build_id: text,
        startTime: isoTime,
        pendingTime: isoTime,
        completionTime: isoTime,
      }),
    ),
  }),
  "clone-records.json": z.array(
    z.object({
      refs: maybe(refsSchema),
      failed: flag,
      final_sha: text,
      commands: maybe(z.array(z.object({ command: text, output: maybe(z.string()), error: text }))),
    }),
  ),
  "podinfo.json": z.object({
    pod: maybe(
      z.object({
        status: maybe(z.object({ reason: text, containerStatuses, initContainerStatuses: containerStatuses })),
      }),
    ),
  }),
};

export type ProwFileName = keyof typeof PROW_FILES;
export type ProwFiles = { [Name in ProwFileName]?: z.output<(typeof PROW_FILES)[Name]> };
export type Refs = z.output<typeof refsSchema>;

/** The file's content, or a warning if it is broken or too large. */
export async function readProwJson<Name extends ProwFileName>(
  name: Name,
  file: ReadableFile,
): Promise<{ content?: ProwFiles[Name]; warning?: string }> {
  try {
    if (file.size > LIMITS.prowJsonBytes) throw tooLarge(LIMITS.prowJsonBytes);
    const json = await file.read((bytes) => readAll(textOf(bytes, LIMITS.prowJsonBytes)));
    const parsed = PROW_FILES[name].safeParse(parseJson(json));
    if (!parsed.success) throw new Problem("broken-file", "is not what Prow writes");
    return { content: parsed.data as ProwFiles[Name] };
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    return { warning: `${name} ${error.message}. The run was read without it.` };
  }
}

/** Parsed, a value takes a hundred times the two bytes that it needs in a file. Real files hold a few thousand. */
const MAX_VALUES = 250_000;

function parseJson(json: string): unknown {
  // Each match is a whole string, or the mark that comes before a value.
  let values = 0;
  for (const [mark] of json.replace(/\\./g, "").matchAll(/"[^"]*"?|[[,{]/g)) {
    if (mark[0] !== '"' && ++values > MAX_VALUES)
      throw new Problem("over-limit", `is over the limit of ${formatCount(MAX_VALUES)} values`);
  }
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new Problem("broken-file", json.trim() ? "is not valid JSON" : "is empty", { cause });
  }
}
