import type { Message } from "./model";
import type { Random } from "./random";

// Addresses come from the ranges and domains that are reserved for examples.
const address = (random: Random) => `203.0.113.${random.whole(2, 250)}`;
const cluster = (random: Random) => `nimbus-e2e-${random.suffix(6)}`;
const apiServer = (random: Random) => `https://${cluster(random)}.nimbus.example:6443`;

const unexpected = (random: Random, text: string) =>
  `Unexpected error:
    <*fmt.wrapError | 0xc000${random.whole(0x100000, 0xffffff).toString(16)}>: 
    ${text}
    {
        msg: ${JSON.stringify(text)},
    }
occurred`;

const timedOut = (random: Random, seconds: number, text: string) =>
  `Timed out after ${seconds}.00${random.whole(0, 9)}s.\n${text}\nExpected\n    <bool>: false\nto be true`;

export const MESSAGES = {
  operatorNotReady(random) {
    const url = `${apiServer(random)}/apis/apps/v1/namespaces/nimbus-system/deployments/nimbus-operator-controller-manager`;
    const cause = random.pick([
      `dial tcp ${address(random)}:6443: i/o timeout`,
      `dial tcp ${address(random)}:6443: connect: connection refused`,
      "http2: client connection lost",
      "net/http: TLS handshake timeout",
    ]);
    const what = 'deployment "nimbus-operator-controller-manager" is not ready after 5m0s';
    return unexpected(random, `${what}: Get "${url}": ${cause}`);
  },
  conversionWebhook: (random) =>
    unexpected(random, "conversion webhook for NimbusMachinePool failed: no endpoints available for service"),
  etcdLeader: (random) => unexpected(random, "failed to upgrade providers: etcdserver: leader changed"),
  machinesNotReady: (random) => timedOut(random, 900, "Timed out waiting for 3 control plane machines to exist"),
  quota: (random) =>
    unexpected(
      random,
      `creating virtual machine ${cluster(random)}: status 409 QuotaExceeded: no cores left in the region`,
    ),
  imageGone: (random) => unexpected(random, 'resolving node image "nimbus-linux-stable": status 404 ImageNotFound'),
  imagePull: (random) => timedOut(random, 300, 'container "cloud-node-manager" is waiting: ImagePullBackOff'),
  loadBalancer: (random) =>
    unexpected(random, `load balancer is not serving: Get "http://${address(random)}/healthz": i/o timeout`),
  nodeDrain: (random) => timedOut(random, 600, "Node was not drained: a PodDisruptionBudget blocks eviction"),
  dns: (random) => timedOut(random, 120, "Pod could not resolve kubernetes.default.svc.cluster.local"),
  podSandbox: (random) =>
    unexpected(random, "failed to set up pod sandbox network: no IP addresses available in range"),
  snapshot: (random) => unexpected(random, 'no matches for kind "VolumeSnapshotClass" in version "v1beta1"'),
  invalidTemplate: (random) => unexpected(random, 'NimbusMachineTemplate is invalid: unknown field "spec.diskSise"'),
  bootstrapCluster: (random) => unexpected(random, "failed to create the bootstrap cluster: kubelet is not healthy"),
  regionDown: (random) => unexpected(random, "creating resource group: status 503 RegionUnavailable"),
  nodeJoin: (random) => timedOut(random, 600, "Node could not join the cluster: the bootstrap token was rejected"),
  certificate: (random) => unexpected(random, "calling the identity webhook: x509: certificate has expired"),
  scaleFromZero: (random) => timedOut(random, 480, "Machine pool did not scale up from zero replicas"),
  gpuDriver: (random) => timedOut(random, 720, "GPU driver was not installed on the new node"),
  chartIndex: (random) => unexpected(random, "fetching the device plugin's chart: index.yaml has no such version"),
  csiAddon: (random) => unexpected(random, 'installing add-on "disk-csi": CSIDriver is invalid: field is immutable'),
} satisfies Record<string, Message>;

export const ECHO = "SynchronizedBeforeSuite failed on Ginkgo parallel process #1";

export const LOGS = {
  tests: "Test Suite Failed\nmake: *** [Makefile:212: test-e2e] Error 1",
  script: `go: downloading modules.example/nimbus/sdk v1.42.0
ERROR: could not install kustomize: checksum mismatch
make: *** [Makefile:88: tools] Error 1`,
  conflict: `Auto-merging go.mod
CONFLICT (content): Merge conflict in go.mod
Automatic merge failed; fix conflicts and then commit the result.`,
  timeout: (limit: string) =>
    `Waiting for the workload cluster to be deleted
{"component":"entrypoint","level":"error","msg":"Process did not finish before ${limit} timeout"}`,
};
