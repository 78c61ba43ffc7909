import { execFileSync, spawnSync } from "node:child_process";
import path from "node:path";
import { Deployment } from "kubernetes-models/apps/v1/Deployment";
import { ConfigMap } from "kubernetes-models/v1/ConfigMap";
import { Service } from "kubernetes-models/v1/Service";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";

const KUBECTL = process.env.FLAKEPROOF_TEST_KUBECTL || "kubectl";
const noKubectl = spawnSync(KUBECTL, ["kustomize", "--help"]).status !== 0;
if (noKubectl) console.warn("Skipping the check of the manifests: put kubectl on PATH, or in FLAKEPROOF_TEST_KUBECTL.");

const MODELS = { ConfigMap, Deployment, Service };

/** The schemas allow any other field, so a misspelt one is found with the types that were made from them. */
function typeFaults(resources) {
  const file = path.join(import.meta.dirname, "resources.ts");
  const code = resources.map((resource, index) => {
    const type = `import("kubernetes-models/${resource.apiVersion}/${resource.kind}").I${resource.kind}`;
    return `export const resource${index}: ${type} = ${JSON.stringify(resource)};`;
  });
  const options = {
    strict: true,
    skipLibCheck: true,
    types: [],
    lib: ["lib.es5.d.ts"],
    module: ts.ModuleKind.Preserve,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (path.resolve(name) === file ? code.join("\n") : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  return program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "));
}

function schemaFaults(resource) {
  try {
    new MODELS[resource.kind](resource).validate();
    return [];
  } catch (error) {
    return [error.message];
  }
}

const resourcesIn = (text) => parseAllDocuments(text).map((document) => document.toJS());
const faultsIn = (text) => [...resourcesIn(text).flatMap(schemaFaults), ...typeFaults(resourcesIn(text))];

describe.skipIf(noKubectl)("deploy/kubernetes, as kustomize renders it", () => {
  let rendered;
  beforeAll(() => {
    const folder = path.join(import.meta.dirname, "../../deploy/kubernetes");
    rendered = execFileSync(KUBECTL, ["kustomize", folder], { encoding: "utf8" });
  });

  test("fits Kubernetes' schemas", () => {
    expect(resourcesIn(rendered).map(({ kind }) => kind)).toEqual(["ConfigMap", "Service", "Deployment", "Deployment"]);
    expect(faultsIn(rendered)).toEqual([]);
  });

  test.each([
    { name: "a misspelt field", from: "readOnlyRootFilesystem", to: "readonlyRootFS", says: "readonlyRootFS" },
    { name: "a fraction of a replica", from: "replicas: 2", to: "replicas: 1.5", says: "replicas" },
    { name: "a number as an annotation", from: '"3000"', to: "3000", says: "annotations" },
  ])("would not with $name", ({ from, to, says }) => {
    expect(faultsIn(rendered.replace(from, to))).toContainEqual(expect.stringContaining(says));
  });

  test("joins the service to the servers alone, and every pod to the config", () => {
    const [config, service, ...deployments] = resourcesIn(rendered);
    const served = deployments.filter(({ spec }) =>
      Object.entries(service.spec.selector).every(([key, value]) => spec.template.metadata.labels[key] === value),
    );
    expect(served.map(({ metadata }) => metadata.name)).toEqual(["flakeproof-server"]);
    for (const { spec } of deployments) {
      expect(spec.template.spec.containers).toHaveLength(1);
      expect(spec.template.spec.volumes).toContainEqual({ name: "config", configMap: { name: config.metadata.name } });
    }
  });
});
