import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { filesIn, readJson } from "./files.mjs";

/** The folder in which Node finds a package from `from`, relative to the checkout. */
function folderOf(name, from) {
  const folder = path.join(from, "node_modules", name);
  if (fs.existsSync(folder)) return folder;
  if (from === ".") throw new Error(`${name} is not installed. Run "npm ci".`);
  return folderOf(name, path.dirname(from));
}

/** The folders of these packages and of all that they depend on, less what is optional. */
export function withDependencies(names) {
  const folders = new Set(names.map((name) => folderOf(name, ".")));
  for (const folder of folders)
    for (const name of Object.keys(readJson(path.join(folder, "package.json")).dependencies ?? {}))
      folders.add(folderOf(name, folder));
  return [...folders].sort();
}

/** The package that a file in node_modules belongs to. */
const packageFolderOf = (file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];

/** A package's own licence, and those of the libraries that were compiled into it. */
export const licencesIn = (folder) =>
  filesIn(folder).filter(
    (file) =>
      packageFolderOf(file) === folder && /^(licen[cs]e|notice|copying)[^.]*(\.md|\.txt)?$/i.test(path.basename(file)),
  );

/** The names of the packages that a bundle of esbuild's leaves to be imported. */
export function importedPackages(metafile) {
  const names = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external, path: name }) => external && !isBuiltin(name) && !name.startsWith("data:"))
    .map(({ path: name }) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]);
  return [...new Set(names)];
}
