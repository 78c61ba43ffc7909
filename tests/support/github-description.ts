import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import { expect } from "vitest";

/** Checks the stand-in's answers against GitHub's own OpenAPI description, and gives the routes that they were of. */
export function checkAnswers(requests, repo) {
  const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  const { paths, components } = JSON.parse(readFileSync(file, "utf8"), (_, value) =>
    // OpenAPI 3.0 lets any schema be nullable, and Ajv only one with a type and no enum.
    value?.nullable === true && (!value.type || value.enum)
      ? { anyOf: [{ type: "null" }, { ...value, nullable: undefined }] }
      : value,
  );
  const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
  ajv.addSchema({ paths, components }, "github");
  const checked = new Set();
  for (const { path, answer } of requests) {
    const route = path
      .replace(repo, "{owner}/{repo}")
      .replace(/(issue|pull)s\/\d+/, "$1s/{$1_number}")
      .replace(/commits\/\w+\/pulls/, "commits/{commit_sha}/pulls")
      .replace(/commits\/\w+$/, "commits/{ref}")
      .replace(/check-runs\/\d+/, "check-runs/{check_run_id}")
      .replace(/runs\/\d+/, "runs/{run_id}")
      .replace(/attempts\/\d+/, "attempts/{attempt_number}")
      .replace(/compare\/.*/, "compare/{basehead}");
    const pointer = encodeURIComponent(route.replaceAll("/", "~1"));
    const validate = ajv.getSchema(`github#/paths/${pointer}/get/responses/200/content/application~1json/schema`);
    expect(validate(answer) || validate.errors.slice(-3), route).toBe(true);
    expect(validate(Array.isArray(answer) ? [{ event: 1 }] : {}), route).toBe(false);
    checked.add(route);
  }
  return checked;
}
