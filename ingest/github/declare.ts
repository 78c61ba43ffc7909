import { z } from "zod";
import { loadConfig, type Change } from "@/lib/config";
import { changeSchema } from "@/lib/config/schema";
import { declarationSchema } from "@/lib/contracts/changes";
import { deleteDeclaredChange, findDeclaredChanges, saveDeclaredChange } from "@/lib/db/declared-changes";
import { maskSecrets } from "@/lib/base/mask";
import { Problem } from "@/lib/base/problem";
import { isSameRepo } from "@/lib/domain/run/run";
import { pullOfChange } from "@/lib/answers/watched";
import { requestWork } from "../work/task";
import { lookUpChange } from "./follow-up";

/** Stores a change, or replaces the one with its ID, and looks its PR up. Returns its ID, and whether it is new. */
export async function declareChange(json: string): Promise<{ id: string; isNew: boolean }> {
  const change = maskSecrets(readDeclaration(json));
  const isSamePull = (other: Change) =>
    change.pull && other.pull === change.pull && isSameRepo(other.repo, change.repo);
  const clash =
    loadConfig().changes.find((other) => other.id === change.id || isSamePull(other)) ??
    (await findDeclaredChanges()).find((other) => other.id !== change.id && isSamePull(other));
  if (clash) {
    const remedy = clash.origin === "api" ? "Send that id to replace it." : "Edit it in the config.";
    throw new Problem("conflict", `This change is already declared as "${clash.id}". ${remedy}`);
  }
  const isNew = await saveDeclaredChange(change);
  const pull = pullOfChange(change);
  if (pull) await lookUpChange(pull, { withAncestry: false });
  requestWork({ pull: pull ?? undefined });
  return { id: change.id, isNew };
}

export async function withdrawChange(id: string): Promise<void> {
  if (await deleteDeclaredChange(id)) return;
  throw loadConfig().changes.some((change) => change.id === id)
    ? new Problem("conflict", `The change "${id}" is in the config. Remove it there.`)
    : new Problem("not-found", `No change "${id}" was declared through the API.`);
}

function readDeclaration(json: string): Change {
  function check<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const complaints = parsed.error.issues.map(
      ({ path, message }) => `${z.core.toDotPath(path) || "body"}: ${message}.`,
    );
    throw new Problem("bad-input", complaints.join(" "));
  }
  let body: unknown;
  try {
    body = JSON.parse(json, (_, value: unknown) => value ?? undefined);
  } catch (cause) {
    throw new Problem("bad-input", 'The body is not JSON. Send {"repo": …, "pull": …, "jobs": […]}.', { cause });
  }
  // The config's schema reads every value as the text that was typed.
  const asTyped = JSON.stringify(check(declarationSchema, body), (_, value: unknown) =>
    typeof value === "number" ? String(value) : value,
  );
  return check(changeSchema, JSON.parse(asTyped));
}
