import { onTestFinished, vi } from "vitest";
import { examine } from "@/ingest/doctor/examine";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { setConfig } from "./api";
import { freshDatabase, ROOT } from "./database";
import { QUIET } from "./sync-fixture";

export const HOUR = 3_600_000;
const NOW = Math.floor(Date.now() / 1000) * 1000;
export const hoursAgo = (hours) => NOW - hours * HOUR;

/** For one test: an empty database, and a config that follows the project of this stand-in. */
export async function pulledFixture(ci) {
  await freshDatabase();
  for (const [name, value] of Object.entries(ci.env)) vi.stubEnv(name, value);
  setConfig({ sources: [{ url: ci.link }] });
  onTestFinished(async () => void (vi.unstubAllEnvs(), await ci.close()));

  /** Afterwards `ci.requests` holds this sync's requests alone. */
  function sync({ full, http, timeLimit, config: rest, ...source } = {}) {
    ci.requests.length = 0;
    setConfig({ ...rest, sources: [{ url: ci.link, ...source }, ...(rest?.sources ?? [])] });
    const config = loadConfig();
    return syncSources(config.sources, config, { ...QUIET, full, timeLimit, http: { firstRetryDelay: 1, ...http } });
  }

  async function doctor() {
    const sections = await examine({
      timeLimit: 5000,
      prismaFolder: `${ROOT}/prisma`,
      sourcesOf: ({ sources }) => sources,
    });
    const { findings } = sections.find(({ subject }) => subject.startsWith("Source"));
    return Object.fromEntries(findings.map(({ check, status, detail }) => [check, `${status}: ${detail}`]));
  }
  return { ci, sync, doctor };
}

/** A stored run in one line: its job, its leg and how it ended. */
export const inBrief = ({ job, labels, result, failureKind }) =>
  [job, Object.values(labels).join(" "), failureKind ?? result ?? "running"].filter(Boolean).join(" | ");
