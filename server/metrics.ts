import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { currentContext } from "@/lib/config/context";
import { countJobErrors } from "@/lib/db/jobs";
import { SECOND } from "@/lib/base/time";
import { getHealth } from "@/lib/reports/board/health";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

export class Metrics {
  private readonly registry = new Registry();
  readonly contentType = this.registry.contentType;
  private readonly requests = new Histogram({
    name: "flakeproof_http_request_duration_seconds",
    help: "Time from a request's headers to the end of its answer.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  noteRequest(method: string, route: string, status: number, seconds: number): void {
    this.requests.observe({ method: METHODS.includes(method) ? method : "other", route, status }, seconds);
  }

  async text(): Promise<string> {
    return Registry.merge([this.registry, await measureSources()]).metrics();
  }
}

/** Read from the database at each scrape, so every server reports the same, whichever process did the syncing. */
async function measureSources(): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames = ["source"]) =>
    new Gauge({ name: `flakeproof_${name}`, help, labelNames, registers: [registry] });
  const state = await Promise.all([getHealth(currentContext()), countJobErrors()]).catch(() => null);
  gauge("database_up", "1 if the database answered this scrape.", []).set(state ? 1 : 0);
  if (!state) return registry;

  const [{ sources, configError, databaseError }, failedJobs] = state;
  gauge("config_error", "1 if the config file cannot be read.", []).set(configError ? 1 : 0);
  gauge("database_writable", "0 if the database is full or read-only.", []).set(databaseError ? 0 : 1);
  const lag = gauge("sync_lag_seconds", "Time since the source's last complete sync. Absent until it has had one.");
  const error = gauge("sync_error", "1 if the source's last sync ended in an error.");
  const jobErrors = gauge("sync_job_errors", "Jobs of the source whose last sync ended in an error.");
  const running = gauge("sync_running", "1 while the source is being synced.");
  const pending = gauge("sync_pending_runs", "Runs that the sync under way has found and not yet read.");
  for (const { url: source, lastSyncAt, lastError, syncing, runsFound, runsDone } of sources) {
    if (lastSyncAt) lag.set({ source }, Math.max(0, Date.now() - Date.parse(lastSyncAt)) / SECOND);
    error.set({ source }, lastError ? 1 : 0);
    jobErrors.set({ source }, failedJobs.get(source) ?? 0);
    running.set({ source }, syncing ? 1 : 0);
    pending.set({ source }, syncing ? runsFound - runsDone : 0);
  }
  return registry;
}
