import path from "node:path";

/** Stands in for lib/base/package-root.ts, which finds the root from dist/. */
export const PACKAGE_ROOT = path.resolve(import.meta.dirname, "../..");
