/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  serverExternalPackages: ["@prisma/adapter-libsql", "@prisma/adapter-pg"],
  // An installed package may be read-only.
  experimental: { isrFlushToDisk: false },
  // `npm run typecheck` does this, so that the first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
