import { cpSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { setConfig } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";
import { BUCKETS, noData } from "../support/shared-data";
import { startSlack } from "../support/slack-stand-in";

describe.skipIf(noData)("the sync command, on CAPZ's real runs", () => {
  test("tells Slack once of the BYO node breakage, and never prints the webhook", async () => {
    await freshDatabase();
    const [slack, bucket] = [await startSlack(), temporaryFolder()];
    const job = "logs/periodic-cluster-api-provider-azure-e2e-aks-main";
    const real = `${BUCKETS}/kubernetes-ci-logs/${job}`;
    const builds = readdirSync(real).filter(Number).sort();
    setConfig({ sources: [{ url: bucket }], issues: [] });
    async function syncWith(added) {
      for (const build of added) cpSync(`${real}/${build}`, `${bucket}/${job}/${build}`, { recursive: true });
      const { status, stdout, stderr } = await flakeproof(["sync"], { env: { FLAKEPROOF_SLACK_WEBHOOK: slack.url } });
      expect(status).toBe(0);
      expect(stdout + stderr).not.toContain("s3cret");
      return stderr;
    }

    await syncWith(builds.slice(0, -2));
    expect(slack.requests).toBe(0);
    slack.faults.push([503, ""]);
    expect(await syncWith([builds.at(-2)])).toContain("Slack answered 503.");
    await syncWith([builds.at(-1)]);
    await syncWith([]);
    expect(slack.messages).toEqual([expect.stringMatching(/New error: [^]*8 Jun 2026[^]*e2e-aks-main is failing/)]);
  }, 90_000);
});
