import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { messageOf, Problem } from "@/lib/base/problem";
import manifest from "@/package.json";
import { BUILD_ID } from "@/server/next";

export const PACKAGE_FILE = ".github/flakeproof.tgz";

const OTHER_WAY = "Or give --install with a package for the workflow to install.";

/** Permissions are not copied, since a copy of a read-only install could not be removed. */
async function copy(name: string, folder: string): Promise<void> {
  const [from, to] = [path.join(PACKAGE_ROOT, name), path.join(folder, name)];
  if (!(await stat(from)).isDirectory()) return writeFile(to, await readFile(from));
  await mkdir(to, { recursive: true });
  for (const inner of await readdir(from)) await copy(path.join(name, inner), folder);
}

/** The running flakeproof as an npm tarball. It works however flakeproof was installed, and needs no build to install. */
export async function packOwnPackage(): Promise<Buffer> {
  if (!existsSync(BUILD_ID))
    throw new Problem(
      "conflict",
      `The pages in ${PACKAGE_ROOT} are not built. Run "npm run build" there. ${OTHER_WAY}`,
    );
  const folder = await mkdtemp(path.join(tmpdir(), "flakeproof-pack-"));
  try {
    // Older versions of npm run `prepare` even with --ignore-scripts, so they are given a copy that has no scripts.
    const { scripts, devDependencies, ...rest } = manifest;
    await writeFile(path.join(folder, "package.json"), JSON.stringify(rest, null, 2));
    for (const name of [...manifest.files, "LICENSE"]) if (!name.startsWith("!")) await copy(name, folder);
    // npm packs no file named package-lock.json. The lock is part of the build, so an installed flakeproof has it too.
    const { default: lock } = await import("@/package-lock.json");
    await writeFile(path.join(folder, "dist/lock.json"), JSON.stringify(lock));
    await promisify(execFile)("npm", ["pack", "--silent", "--offline"], {
      cwd: folder,
      shell: process.platform === "win32",
    });
    return await readFile(path.join(folder, `${manifest.name}-${manifest.version}.tgz`));
  } catch (cause) {
    const why = messageOf(cause).trim().split("\n")[0];
    throw new Problem("conflict", `Could not pack flakeproof (${why}). Check that npm works. ${OTHER_WAY}`, { cause });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
