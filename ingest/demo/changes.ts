import type { DemoChange, DemoPull } from "./model";

export const ORG = "example-org";
export const REPO = "cluster-api-provider-nimbus";
export const HISTORY_DAYS = 75;

export const HA_CLUSTER: DemoChange = {
  id: "ha-management-cluster",
  title: "Make the apiversion-upgrade management cluster HA",
  pull: 1329,
  openedDaysAgo: 25,
  mergedDaysAgo: 24,
  jobs: ["pull-nimbus-apiversion-upgrade", "periodic-nimbus-apiversion-upgrade-main"],
  error: "not ready after 5m0s",
  claims: [{ job: "pull-*", rate: 0.2, note: "about 20%, says the PR" }],
};

const LONGER_TIMEOUTS: DemoChange = {
  id: "longer-timeouts",
  title: "Wait longer for nodes to drain in the conformance job",
  pull: 1241,
  openedDaysAgo: 47,
  mergedDaysAgo: 46,
  jobs: ["periodic-nimbus-conformance-main"],
  error: "Node was not drained",
};

export const NEW_CNI: DemoChange = {
  id: "new-cni-version",
  title: "Move to the new CNI version",
  pull: 1365,
  openedDaysAgo: 16,
  mergedDaysAgo: 15,
  jobs: ["periodic-nimbus-networking-main"],
};

export const RETRY_PULLS: DemoChange = {
  id: "retry-image-pulls",
  title: "Retry image pulls on new nodes",
  pull: 1421,
  openedDaysAgo: 2,
  jobs: ["pull-nimbus-e2e"],
  error: "ImagePullBackOff",
};

export const CHANGES = [HA_CLUSTER, RETRY_PULLS, NEW_CNI, LONGER_TIMEOUTS];

// The config says nothing of the PRs below. They are found through the issues that they close.

export const SCALE_FROM_ZERO: DemoPull = {
  title: "Publish the capacity of empty machine pools",
  pull: 1275,
  openedDaysAgo: 39,
  mergedDaysAgo: 38,
  closes: 1213,
};

export const RENEW_CERTIFICATE: DemoPull = {
  title: "Renew the identity webhook's certificate",
  pull: 1371,
  openedDaysAgo: 14.9,
  mergedDaysAgo: 13.8,
  closes: 1363,
};

export const RENEW_CERTIFICATE_PICK: DemoPull = {
  title: `[release-1.9] ${RENEW_CERTIFICATE.title}`,
  pull: 1377,
  openedDaysAgo: 13.7,
  mergedDaysAgo: 10.7,
  branch: "release-1.9",
  picks: RENEW_CERTIFICATE.pull,
};

export const PIN_GPU_DRIVER: DemoPull = {
  title: "Pin the GPU driver's version",
  pull: 1415,
  openedDaysAgo: 4,
  mergedDaysAgo: 2.8,
  closes: 1303,
};

// Nothing says that the next two broke a job. The runs show it.

export const NEW_SNAPSHOTTER: DemoPull = {
  title: "Update the snapshot controller",
  pull: 1399,
  openedDaysAgo: 7,
  mergedDaysAgo: 6,
};

export const NEW_SNAPSHOTTER_PICK: DemoPull = {
  title: `[release-1.9] ${NEW_SNAPSHOTTER.title}`,
  pull: 1407,
  openedDaysAgo: 5.8,
  mergedDaysAgo: 4.2,
  branch: "release-1.9",
  picks: NEW_SNAPSHOTTER.pull,
};

export const PULLS: DemoPull[] = [
  ...CHANGES,
  SCALE_FROM_ZERO,
  RENEW_CERTIFICATE,
  RENEW_CERTIFICATE_PICK,
  PIN_GPU_DRIVER,
  NEW_SNAPSHOTTER,
  NEW_SNAPSHOTTER_PICK,
];
