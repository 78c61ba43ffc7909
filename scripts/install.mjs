import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { filesIn } from "./files.mjs";
import { ROOT } from "./tools.mjs";

export const MAX_INSTALLED_MEGABYTES = 250;

/** @type {(cwd: string, ...args: string[]) => string} */
export const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "pipe", 2],
    maxBuffer: Infinity,
  });

/** Packs the checkout into `folder`, and returns the tarball's path.
 * @type {(folder: string, ...flags: string[]) => string} */
export function pack(folder, ...flags) {
  const [{ filename }] = JSON.parse(npm(ROOT, "pack", "--json", "--pack-destination", folder, ...flags));
  return path.join(folder, filename);
}

/** Installs a package in a new folder, as a user would. */
export function install(spec, folder) {
  fs.mkdirSync(folder);
  // Without one, npm would install into the nearest folder above that has one.
  fs.writeFileSync(path.join(folder, "package.json"), "{}\n");
  npm(folder, "install", spec);
}

/** The room that files take on the disk, as `du` counts it.
 * @type {(...locations: string[]) => number} */
export const megabytesOf = (...locations) =>
  locations.flatMap(filesIn).reduce((sum, file) => sum + fs.lstatSync(file).blocks * 512, 0) / 1e6;
