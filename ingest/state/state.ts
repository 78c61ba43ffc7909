import { createReadStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { MIB } from "@/lib/base/limits";
import { messageOf, Problem } from "@/lib/base/problem";
import { migrate } from "@/lib/db/migrate";
import type { BackupSummary } from "../backup/backup";
import { backUpToFile } from "../backup/backup-file";
import { restoreBackup } from "../backup/restore";
import { copiesAmong, nameCopy, spareCopies, type Copy } from "./copies";
import { DEPLOY_BRANCH, DeployBranch } from "./deploy-branch";
import { findContinuedCopy, noteContinues, refuseLoss } from "./lineage";
import { hasDashboard } from "./live-site";
import { RELEASE_NAME, type DatabaseRelease } from "./release";
import { inWords } from "./requests";

/** GitHub's limit. */
const MAX_ASSET_BYTES = 2048 * MIB;

export interface SavedState extends BackupSummary {
  /** The asset's name. */
  copy: string;
}

const listCopies = async (release: DatabaseRelease) => copiesAmong(await release.listAssets());

interface RestoreOptions {
  force?: boolean;
  /** Starts from nothing if there is no copy, whatever there was before. */
  afresh?: boolean;
  /** Where the dashboard is published. It is asked for only if there is no copy. */
  siteUrl?: () => string | undefined;
}

/** Fills the database from the newest copy. `null` means that there is none, and no sign of one; any doubt throws. */
export async function restoreState(
  prismaFolder: string,
  release: DatabaseRelease,
  { force = false, afresh = false, siteUrl }: RestoreOptions = {},
): Promise<SavedState | null> {
  const failed = (what: string) =>
    inWords(`Could not ${what} in ${release.repo}.`, "Nothing was restored, and the saved copies are untouched.");
  const newest = (await listCopies(release).catch(failed("look for the database"))).find(({ isWhole }) => isWhole);
  if (!newest) {
    if (!afresh) await requireFirstRun(release, siteUrl?.());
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

/** A deleted release looks just like one that was never made, so other traces of earlier runs must tell. */
async function requireFirstRun({ repo, patience }: DatabaseRelease, site: string | undefined): Promise<void> {
  async function refuseTraces() {
    if (await new DeployBranch(repo, patience).exists())
      throw new Problem("conflict", `Yet its branch ${DEPLOY_BRANCH} shows that an earlier run published a dashboard.`);
    if (site && (await hasDashboard(site, patience))) throw new Problem("conflict", `Yet ${site} shows a dashboard.`);
  }
  await refuseTraces().catch(
    inWords(
      `${repo} has no saved database in a release ${RELEASE_NAME}.`,
      'This may not be a first run, so nothing was started. If you have a copy of the database, run "flakeproof state save" ' +
        'with it. To start afresh, run the workflow by hand with "afresh" ticked, or add --afresh.',
    ),
  );
}

/** Adds a copy, and deletes old ones only once it is safe. `force` saves a database that does not continue the newest,
 * or has lost most of its runs. */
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
    if (release.isPublished)
      warnings.push(
        `A release ${RELEASE_NAME} was published, so anyone can download its copies. This one went to a draft. Delete the published release.`,
      );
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
  if (newest && !force) {
    if (newest.name !== (await findContinuedCopy())) throw behind(newest);
    await refuseLoss();
  }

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

async function withScratchFile<T>(work: (file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "flakeproof-state-"));
  try {
    return await work(path.join(folder, "database.gz"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
