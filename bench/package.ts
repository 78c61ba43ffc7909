import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { install, MAX_INSTALLED_MEGABYTES, megabytesOf, pack } from "../scripts/install.mjs";
import { ROOT } from "./pages-server";
import type { Row } from "./row";

/** `init --pages` commits the tarball, and GitHub warns of a file this large. */
const MAX_TARBALL_MEGABYTES = 50;

/** What the Dockerfile copies into the image, made by its own install command. */
function imageTree(tarball: string, folder: string): string {
  const tree = path.join(folder, "package");
  execFileSync("tar", ["-xzf", tarball], { cwd: folder });
  copyFileSync(path.join(ROOT, "package-lock.json"), path.join(tree, "package-lock.json"));
  const [, command] = /^RUN (.*--omit=dev.*)/m.exec(readFileSync(path.join(ROOT, "Dockerfile"), "utf8"))!;
  execSync(`${command} --prefer-offline`, { cwd: tree, stdio: "pipe" });
  return tree;
}

/** Sizes on the disk, for this platform. It needs npm's registry or cache. */
export async function benchPackage(folder: string): Promise<Row[]> {
  const tarball = pack(folder, "--ignore-scripts");
  install(tarball, path.join(folder, "installed"));
  const wholeNext = megabytesOf(...["next", "@next", "@img"].map((name) => path.join(ROOT, "node_modules", name)));
  const row = (work: string, megabytes: number, limit: number, baseline = ""): Row => ({
    work,
    measured: `${megabytes.toFixed(0)} MB`,
    baseline,
    target: `under ${limit} MB`,
    met: megabytes < limit,
  });
  const baseline = `${wholeNext.toFixed(0)} MB, Next.js alone`;
  return [
    row("The tarball", statSync(tarball).size / 1e6, MAX_TARBALL_MEGABYTES),
    row("The tarball, installed", megabytesOf(path.join(folder, "installed")), MAX_INSTALLED_MEGABYTES, baseline),
    row("The image's tree", megabytesOf(imageTree(tarball, folder)), MAX_INSTALLED_MEGABYTES, baseline),
  ];
}
