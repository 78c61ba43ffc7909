import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { filesIn, readJson } from "./files.mjs";
import { importedPackages, licencesIn, withDependencies } from "./packages.mjs";

/** The packages that the pages and the API import, through any of our own files. */
async function importedByPages() {
  const { metafile } = await build({
    entryPoints: filesIn("app").filter((file) => /\.tsx?$/.test(file)),
    outdir: "dist",
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  return importedPackages(metafile);
}

/** The build holds copies of other projects' code and fonts, whose licences ask to go with them. */
export async function writeLicences(target) {
  const sections = withDependencies([...(await importedByPages()), "react-dom", "react-is"]).flatMap((folder) => {
    const { name, version, license } = readJson(path.join(folder, "package.json"));
    const texts = licencesIn(folder).map(
      (file) => `--- ${path.relative(folder, file)}\n\n${fs.readFileSync(file, "utf8").trim()}`,
    );
    return [`=== ${name} ${version} (${license})`, ...texts];
  });
  const opening = "flakeproof's build holds parts of these packages or uses them.";
  fs.writeFileSync(target, `${[opening, ...sections].join("\n\n")}\n`);
}
