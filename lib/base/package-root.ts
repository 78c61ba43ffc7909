import path from "node:path";

/** The command line is bundled into dist/, one level below the package's root. */
export const PACKAGE_ROOT = path.resolve(import.meta.dirname, "..");
