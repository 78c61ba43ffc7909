const TESTGRID = "https://testgrid.k8s.io/sig-cluster-lifecycle-cluster-api-provider-azure";

export const BUILT_IN_JOBS = ["pull-cluster-api-provider-azure-*", "periodic-cluster-api-provider-azure-*"];

/** Used when there is no config file, unless the database is another project's. */
export const DEFAULT_CONFIG = String.raw`
sources:
  - url: gs://kubernetes-ci-logs
    deck: https://prow.k8s.io
    jobs: ${JSON.stringify(BUILT_IN_JOBS)}
changes:
  - id: ha-management-cluster
    title: Make the apiversion-upgrade management cluster HA
    repo: kubernetes-sigs/cluster-api-provider-azure
    pull: 6329
    branch: main
    mergedAt: 2026-06-18T01:04:46Z
    commit: 08fefff581b9f5324f63c65bfcda32afddff6272
    jobs: ["*-apiversion-upgrade", "*-apiversion-upgrade-main"]
    error: "not ready after 5m0s"
    claims:
      - { job: "pull-*", rate: 0.2, note: "under 20%, says the PR" }
    baselines:
      - job: "periodic-*-apiversion-upgrade-main"
        passed: 9
        failed: 5
        withError: 5
        from: 2026-05-15
        to: 2026-06-11
        source: willie-yao/capz-prow-ai-dashboard-qwen
notes:
  - at: 2026-07-29T18:59:17Z
    text: "#6492 labels ASO's CRDs before provider upgrades"
    jobs: ["*-apiversion-upgrade", "*-apiversion-upgrade-main"]
variants:
  - job: 'cluster-api-provider-azure-.*-(?<branch>main|release-\d+-\d+)$'
  - test: 'upgrade from (?:an|the) (?<from>old|latest) version .* scale (?<cluster>AKS)? ?workload clusters'
    otherwise: { cluster: self-managed }
testgrid:
  pull-cluster-api-provider-azure-apiversion-upgrade: ${TESTGRID}#capz-pr-apiversion-upgrade-main
  periodic-cluster-api-provider-azure-apiversion-upgrade-main: ${TESTGRID}#capz-periodic-apiversion-upgrade-main
`;
