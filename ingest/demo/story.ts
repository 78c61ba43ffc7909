import { HA_CLUSTER, NEW_CNI, NEW_SNAPSHOTTER, NEW_SNAPSHOTTER_PICK, RETRY_PULLS } from "./changes";
import { JOBS_OF_ISSUES } from "./issue-story";
import type { DemoJob, DemoPull, Incident } from "./model";
import { ANY, fault, passes, PERIODIC, specs } from "./parts";

const UPGRADE = {
  suite: "nimbus-upgrade",
  timeoutHours: 4,
  setUp: [{ minutes: 9 }, { minutes: 10, after: HA_CLUSTER }],
  specs: [
    ...specs(
      17,
      "API version upgrade from the old release upgrades a self-managed cluster",
      "API version upgrade from the old release upgrades a managed cluster",
      "API version upgrade from the latest release upgrades a self-managed cluster",
    ),
    ...[
      { labels: "upgrade", untilDaysAgo: 40 },
      { labels: "upgrade, managed", fromDaysAgo: 40 },
    ].map((era) => ({
      name: "API version upgrade from the latest release upgrades a managed cluster",
      minutes: 17,
      ...era,
    })),
    { name: "API version upgrade restarts a single-node management cluster", minutes: 1, before: HA_CLUSTER },
  ],
  faults: [
    fault(0.62, "operatorNotReady", /old release/, { before: HA_CLUSTER }),
    fault(0.2, "operatorNotReady", /latest release/, { before: HA_CLUSTER }),
    fault(0.25, "conversionWebhook", /single-node/, { before: HA_CLUSTER }),
    fault(0.06, "conversionWebhook", /a managed cluster/),
    fault(0.05, "etcdLeader", ANY, { after: HA_CLUSTER }),
  ],
} satisfies Partial<DemoJob>;

const E2E = {
  ...PERIODIC,
  suite: "nimbus-e2e",
  everyHours: 12,
  needsRegion: true,
  specs: specs(
    11,
    "Workload cluster creation with three control plane machines",
    "Workload cluster creation with a private network",
    "Workload cluster creation with spot machines",
    "Machine pools scale out and in",
    "Machine health checks replace an unhealthy node",
    "Services get a working load balancer",
  ),
};
const IMAGE_GONE = fault(1, "imageGone", /three control plane/, { fromDaysAgo: 13, untilDaysAgo: 9.6 });
const FLAKY_TEST = fault(0.22, "loadBalancer", /load balancer/, { recovers: 0.9 });
const QUOTA = fault(0.02, "quota", /creation/);

const storage = (breaking: DemoPull) => ({
  ...PERIODIC,
  suite: "nimbus-storage",
  needsRegion: true,
  specs: specs(6, "Volumes attach", "Volumes grow while in use", "Volumes follow a pod", "Snapshots restore"),
  faults: [fault(1, "snapshot", /Snapshots/, { after: breaking }), fault(0.03, "quota")],
});

/** The seeds are chosen so that the runs tell the story: after editing a job, check its verdict and shifts again. */
export const JOBS: DemoJob[] = [
  // The fix that worked. Its PR passed twice, which alone proved little.
  {
    ...UPGRADE,
    name: "pull-nimbus-apiversion-upgrade",
    type: "presubmit",
    seed: 1,
    incidents: [...passes(HA_CLUSTER.pull, 24.9, 24.5), { daysAgo: 33, kind: "aborted" }],
  },
  { ...PERIODIC, ...UPGRADE, name: "periodic-nimbus-apiversion-upgrade-main", seed: 23 },

  // An open PR with too few runs to tell, and a flaky test.
  {
    ...E2E,
    name: "pull-nimbus-e2e",
    type: "presubmit",
    seed: 3,
    needsRegion: false,
    faults: [fault(0.38, "imagePull", /Machine/, { before: RETRY_PULLS }), { ...FLAKY_TEST, recovers: 0.6 }, QUOTA],
    incidents: [
      ...passes(RETRY_PULLS.pull, 1.9, 1.4, 1.1, 0.5),
      { daysAgo: 6, kind: "conflict" },
      { daysAgo: 8, kind: "aborted" },
      { daysAgo: 19, kind: "aborted" },
      { daysAgo: 27, kind: "no-pod" },
      // Two red PRs: one by its own fault, and one by a flake.
      ...[0.6, 0.45, 0.3].map((daysAgo): Incident => ({ daysAgo, kind: "own-bug", pull: 1432 })),
      { daysAgo: 0.2, kind: "flake", pull: 1434 },
    ],
  },

  // One breakage on three branches. The oldest branch is the least healthy anyway.
  {
    ...E2E,
    name: "periodic-nimbus-e2e-main",
    seed: 4,
    faults: [IMAGE_GONE, FLAKY_TEST, QUOTA],
    incidents: [
      { daysAgo: 0.11, kind: "stuck" },
      { daysAgo: 3.2, kind: "slow" },
      { daysAgo: 22, kind: "set-up" },
    ],
  },
  {
    ...E2E,
    name: "periodic-nimbus-e2e-release-1-9",
    branch: "release-1.9",
    seed: 5,
    faults: [IMAGE_GONE, FLAKY_TEST, QUOTA],
    incidents: [
      { daysAgo: 5, kind: "no-pod" },
      { daysAgo: 18, kind: "lost" },
      { daysAgo: 26, kind: "script" },
    ],
  },
  {
    ...E2E,
    name: "periodic-nimbus-e2e-release-1-8",
    branch: "release-1.8",
    seed: 60,
    faults: [IMAGE_GONE, FLAKY_TEST, QUOTA, fault(0.22, "machinesNotReady", /three control plane/)],
    incidents: [{ daysAgo: 7, kind: "timeout" }],
  },

  // Longer timeouts change nothing here.
  {
    ...PERIODIC,
    name: "periodic-nimbus-conformance-main",
    suite: "nimbus-conformance",
    seed: 7,
    specs: specs(18, "Nodes drain before deletion", "Deployments roll over", "Jobs run to completion", "Secrets mount"),
    faults: [fault(0.5, "nodeDrain", /drain/)],
  },

  // The regression.
  {
    ...PERIODIC,
    name: "periodic-nimbus-networking-main",
    suite: "nimbus-networking",
    seed: 8,
    specs: specs(8, "Pods talk over IPv4", "Pods talk over IPv6", "DNS finds services", "Policies block traffic"),
    faults: [fault(0.06, "dns", /DNS/), fault(0.6, "podSandbox", /Pods/, { after: NEW_CNI })],
  },

  // A test that is broken, not flaky, by a PR that was then cherry-picked.
  { ...storage(NEW_SNAPSHOTTER), name: "periodic-nimbus-storage-main", seed: 9 },
  { ...storage(NEW_SNAPSHOTTER_PICK), name: "periodic-nimbus-storage-release-1-9", branch: "release-1.9", seed: 17 },

  // A job that was retired.
  {
    ...E2E,
    name: "periodic-nimbus-windows-main",
    suite: "nimbus-windows",
    seed: 10,
    everyHours: 48,
    stoppedDaysAgo: 21,
    faults: [fault(0.2, "machinesNotReady", /three control plane/), QUOTA],
  },

  // What healthy looks like.
  {
    name: "post-nimbus-smoke",
    type: "postsubmit",
    suite: "nimbus-smoke",
    seed: 11,
    timeoutHours: 1,
    setUp: [{ minutes: 4 }],
    specs: specs(2, "CRDs install", "The controller starts", "Webhooks set defaults", "Templates render"),
    faults: [],
  },

  ...JOBS_OF_ISSUES,
];
