import { PIN_GPU_DRIVER, RENEW_CERTIFICATE, RENEW_CERTIFICATE_PICK, SCALE_FROM_ZERO } from "./changes";
import type { DemoJob, DemoPull } from "./model";
import { fault, PERIODIC, specs } from "./parts";

const CLOUD = { ...PERIODIC, needsRegion: true };

/** A certificate expired, and each branch failed until it had the fix. Now a new error has both failing again. */
const managed = (fix: DemoPull) => ({
  ...CLOUD,
  suite: "nimbus-managed",
  upgradedDaysAgo: 2.6,
  specs: specs(14, "Managed clusters start", "Managed clusters accept a node of our own", "Pods get an identity"),
  faults: [
    fault(1, "certificate", /identity/, { fromDaysAgo: 17, before: fix }),
    fault(1, "nodeJoin", /of our own/, { fromDaysAgo: 2.6 }),
  ],
});

/** The jobs whose errors are followed through issues and PRs alone, with nothing in the config. */
export const JOBS_OF_ISSUES: DemoJob[] = [
  { ...managed(RENEW_CERTIFICATE), name: "periodic-nimbus-managed-main", seed: 12 },
  { ...managed(RENEW_CERTIFICATE_PICK), name: "periodic-nimbus-managed-release-1-9", branch: "release-1.9", seed: 13 },

  // A fix that held for a month.
  {
    ...CLOUD,
    name: "periodic-nimbus-autoscaler-main",
    suite: "nimbus-autoscaler",
    seed: 14,
    specs: specs(
      12,
      "Autoscaler adds nodes under load",
      "Autoscaler wakes an empty pool",
      "Autoscaler removes idle nodes",
    ),
    faults: [
      fault(0.6, "scaleFromZero", /empty pool/, { fromDaysAgo: 58, before: SCALE_FROM_ZERO }),
      fault(1, "scaleFromZero", /empty pool/, { fromDaysAgo: 5, untilDaysAgo: 4 }),
      fault(1, "scaleFromZero", /empty pool/, { fromDaysAgo: 2, untilDaysAgo: 1 }),
    ],
  },

  // A fix that is too young to judge, and a short breakage that has just ended by itself.
  {
    ...CLOUD,
    name: "periodic-nimbus-gpu-main",
    suite: "nimbus-gpu",
    seed: 15,
    specs: specs(15, "GPU nodes become ready", "GPU workloads get a device"),
    faults: [
      fault(0.2, "gpuDriver", /become ready/, { before: PIN_GPU_DRIVER }),
      fault(1, "chartIndex", /get a device/, { fromDaysAgo: 6, untilDaysAgo: 2 }),
    ],
  },

  // A job that went green because its failing test stopped running.
  {
    ...CLOUD,
    name: "periodic-nimbus-addons-release-1-8",
    branch: "release-1.8",
    suite: "nimbus-addons",
    seed: 16,
    specs: [
      ...specs(7, "Add-ons install the network plugin", "Add-ons install the cloud provider"),
      { name: "Disk driver installs from its chart", minutes: 7, untilDaysAgo: 8 },
      { name: "Disk driver survives an upgrade", minutes: 7, untilDaysAgo: 8 },
    ],
    faults: [fault(1, "csiAddon", /survives/, { fromDaysAgo: 15 })],
  },
];
