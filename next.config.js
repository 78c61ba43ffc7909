/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  serverExternalPackages: ["@prisma/adapter-libsql", "@prisma/adapter-pg"],
  turbopack: { resolveAlias: { "node:crypto": { browser: "./lib/base/browser-crypto.ts" } } },
  // An installed package may be read-only.
  experimental: { isrFlushToDisk: false },
  // `npm run typecheck` does this, so that the first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
