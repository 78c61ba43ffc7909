import { createReadStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { MIB } from "@/lib/base/limits";
import { isProblem, messageOf, Problem } from "@/lib/base/problem";
import { database, writeTransaction } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { readSetting, writeSetting } from "@/lib/db/settings";
import type { BackupSummary } from "../backup/backup";
import { backUpToFile } from "../backup/backup-file";
import { restoreBackup } from "../backup/restore";
import { copiesAmong, nameCopy, spareCopies, type Copy } from "./copies";
import type { DatabaseRelease } from "./release";

/** The setting that names the copy which this database continues. Only such a database may be saved after that copy. */
const CONTINUES = "state.continues";
/** GitHub's limit. */
const MAX_ASSET_BYTES = 2048 * MIB;

export interface SavedState extends BackupSummary {
  /** The asset's name. */
  copy: string;
}

const listCopies = async (release: DatabaseRelease) => copiesAmong(await release.listAssets());
const noteContinues = (copy: string) => writeTransaction((db) => writeSetting(db, CONTINUES, copy));

/** Fills the database from the newest copy. `null` means that GitHub has said that there is none; any doubt throws. */
export async function restoreState(
  prismaFolder: string,
  release: DatabaseRelease,
  { force = false } = {},
): Promise<SavedState | null> {
  const failed = (what: string) =>
    inWords(`Could not ${what} in ${release.repo}.`, "Nothing was restored, and the saved copies are untouched.");
  const newest = (await listCopies(release).catch(failed("look for the database"))).find(({ isWhole }) => isWhole);
  if (!newest) {
    await migrate(prismaFolder);
    return null;
  }
  const summary = await withScratchFile(async (file) => {
    await release.download(newest, file).catch(failed(`download ${newest.name} from the release`));
    return restoreBackup(prismaFolder, { name: newest.name, input: createReadStream(file) }, { force });
  });
  await noteContinues(newest.name);
  return { ...summary, copy: newest.name };
}

/** Adds a copy, and deletes old ones only once it is safe. `force` saves a database that does not continue the newest. */
export function saveState(
  prismaFolder: string,
  release: DatabaseRelease,
  { force = false } = {},
): Promise<SavedState & { warnings: string[] }> {
  return withScratchFile(async (file) => {
    const summary = await backUpToFile(prismaFolder, file);
    await migrate(prismaFolder);
    const { saved, copies } = await addCopy(release, file, force).catch(
      inWords(`Could not save the database in ${release.repo}.`, "The earlier copies are untouched."),
    );
    await noteContinues(saved.name);
    const warnings: string[] = [];
    try {
      for (const copy of spareCopies(copies, saved.number)) await release.delete(copy);
    } catch (error) {
      warnings.push(`Old copies are left for the next save to delete. ${messageOf(error)}`);
    }
    return { ...summary, copy: saved.name, warnings };
  });
}

async function addCopy(release: DatabaseRelease, file: string, force: boolean) {
  if ((await stat(file)).size >= MAX_ASSET_BYTES)
    throw new Problem("over-limit", "It is over GitHub's limit of 2 GiB. Set retentionDays, or follow fewer jobs.");
  const newest = (await listCopies(release)).find(({ isWhole }) => isWhole);
  if (newest && !force && newest.name !== (await readSetting(await database(), CONTINUES))) throw behind(newest);

  const number = (newest?.number ?? 0) + 1;
  const ownNames = new Set<string>();
  const asset = await release.upload(file, () => {
    const name = nameCopy(number, Date.now());
    ownNames.add(name);
    return name;
  });
  // GitHub has no conditional write. So each run looks again after its upload, and withdraws if it is not alone. Of two
  // runs, the later to look always sees the other.
  const copies = await listCopies(release);
  const rival = copies.find((copy) => copy.isWhole && copy.number >= number && !ownNames.has(copy.name));
  if (!rival) return { saved: { ...asset, number }, copies };
  for (const copy of copies) if (ownNames.has(copy.name)) await release.delete(copy);
  throw behind(rival);
}

const behind = ({ name }: Copy) =>
  new Problem(
    "conflict",
    `It was not restored from the newest copy, ${name}, and would hide what that holds. ` +
      'Start again from "flakeproof state restore --force", or add --force to save this one all the same.',
  );

/** Puts what was tried before a Problem's message, and what became of the data after it. */
const inWords =
  (before: string, after: string) =>
  (cause: unknown): never => {
    throw isProblem(cause) ? new Problem(cause.code, `${before} ${cause.message} ${after}`, { cause }) : cause;
  };

async function withScratchFile<T>(work: (file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "flakeproof-state-"));
  try {
    return await work(path.join(folder, "database.gz"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
