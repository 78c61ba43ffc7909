import { withQuery } from "@/lib/contracts/links";
import { saveIssueFacts } from "@/lib/db/github/issues";
import { savePull } from "@/lib/db/github/pulls";
import { keyOf } from "@/lib/domain/issue/issue";
import { HA_CLUSTER, ORG, PIN_GPU_DRIVER, PULLS, RENEW_CERTIFICATE, REPO, SCALE_FROM_ZERO } from "./changes";
import { storeDemoCommits } from "./commits";
import { commitAt, MAIN, shaOf } from "./history";
import { timeOf } from "./prow-files";

const repo = `${ORG}/${REPO}`;

/** No host has a name that ends in .example. */
export const issueUrl = (number: number): string => `https://github.example/${repo}/issues/${number}`;

export const IMAGE_ISSUE = 1379;

/** An issue's body is only matched against failures. It is never shown, and its links are never followed. */
const triageLink = (text: string) => withQuery("https://go.k8s.io/triage", { text });

const issue = (number: number, title: string, body: string, openedDaysAgo: number, closedDaysAgo?: number) => ({
  ...{ number, title, body, openedDaysAgo, closedDaysAgo },
});

const ISSUES = [
  issue(1187, "Control plane machines never appear on release-1.8", triageLink("control plane machines to exist"), 61),
  issue(
    1201,
    "The upgrade job loses its operator",
    triageLink("is not ready after 5m0s"),
    57,
    HA_CLUSTER.mergedDaysAgo,
  ),
  issue(1213, "Empty pools do not scale up", triageLink("scale up from zero"), 54, SCALE_FROM_ZERO.mergedDaysAgo),
  issue(1291, "The load balancer test is slow to pass", "It is the test Services get a working load balancer.", 35),
  issue(1303, "GPU nodes come up without a driver", triageLink("GPU driver was not"), 32, PIN_GPU_DRIVER.mergedDaysAgo),
  issue(1363, "Pods get no identity", triageLink("certificate has expired"), 15.8, RENEW_CERTIFICATE.mergedDaysAgo),
  issue(IMAGE_ISSUE, "The stable node image was deleted", "", 12.4, 9.5),
  issue(1393, "New nodes fail to pull their images", triageLink("ImagePullBackOff"), 9),
  issue(1423, "Nodes cannot join managed clusters", triageLink("could not join the cluster"), 1.1),
];

/** Stores what GitHub would have said of the invented project. The next sync ties it to the errors. */
export async function storeDemoIssues(now: number): Promise<void> {
  const datesOf = (openedDaysAgo: number, closedDaysAgo: number | undefined) => ({
    openedAt: timeOf(openedDaysAgo, now),
    closedAt: closedDaysAgo === undefined ? null : timeOf(closedDaysAgo, now),
    updatedAt: timeOf(closedDaysAgo ?? openedDaysAgo, now),
  });
  await saveIssueFacts({
    issues: ISSUES.map(({ openedDaysAgo, closedDaysAgo, ...text }) => ({
      ...{ repo, ...text, url: issueUrl(text.number), labelled: true },
      ...datesOf(openedDaysAgo, closedDaysAgo),
      closedAs: closedDaysAgo === undefined ? null : "completed",
    })),
    pulls: PULLS.map(({ pull, title, openedDaysAgo, mergedDaysAgo, closes, picks }) => {
      const dates = datesOf(openedDaysAgo, mergedDaysAgo);
      const said = { closes: closes ? [keyOf({ repo, number: closes })] : [], picks: picks ? [picks] : [] };
      const mentions = { ...said, errorIds: [], reverts: [] };
      return { repo, number: pull, title, ...dates, mergedAt: dates.closedAt, mentions };
    }),
  });
  await storeDemoCommits(
    repo,
    now,
    ISSUES.map(({ number }) => number),
  );
  for (const { pull, title, branch = MAIN, mergedDaysAgo } of PULLS) {
    const merge =
      mergedDaysAgo === undefined
        ? { open: true, mergedAt: null, mergeCommit: null }
        : { open: false, mergedAt: timeOf(mergedDaysAgo, now), mergeCommit: commitAt(branch, mergedDaysAgo) };
    await savePull({ repo, pull }, { title, branch, head: shaOf("pull", pull), fixesFlake: false, ...merge });
  }
}
