// Next.js with its compiler is over 300 MB. The build carries the part that serves pages, so users install none of it.
import fs from "node:fs";
import path from "node:path";
import { filesIn, readJson } from "./files.mjs";
import { packageFolderOf, withDependencies } from "./packages.mjs";

const PACKAGES = ".next/node_modules";

/** Turbopack reaches external packages through hashed symlinks, which npm does not pack. */
function restorePackageNames() {
  if (!fs.existsSync(PACKAGES)) return;
  const hashedNames = fs
    .readdirSync(PACKAGES)
    .flatMap((name) =>
      name.startsWith("@") ? fs.readdirSync(`${PACKAGES}/${name}`).map((inner) => `${name}/${inner}`) : name,
    );
  for (const file of filesIn(".next/server").filter((name) => name.endsWith(".js"))) {
    const code = fs.readFileSync(file, "utf8");
    const fixed = hashedNames.reduce((text, name) => text.replaceAll(name, name.replace(/-[0-9a-f]{16}$/, "")), code);
    if (fixed !== code) fs.writeFileSync(file, fixed);
  }
  fs.rmSync(PACKAGES, { recursive: true });
}

/** What Next's output file tracing says that its server and our pages may load. */
function tracedFiles() {
  const traces = [
    ".next/next-server.js.nft.json",
    ...filesIn(".next/server").filter((file) => file.endsWith(".nft.json")),
  ];
  return new Set(traces.flatMap((trace) => readJson(trace).files.map((file) => path.join(path.dirname(trace), file))));
}

/** Optional dependencies are left behind: they hold this machine's binaries, for compiling and for images. */
export function copyNextRuntime() {
  fs.rmSync(".next/standalone", { recursive: true });
  restorePackageNames();
  const folders = new Set(withDependencies(["next", "react", "react-dom"]));
  const wanted = [...tracedFiles()].filter((file) => folders.has(packageFolderOf(file)));
  for (const file of wanted) fs.cpSync(file, path.join(".next", file));
}
