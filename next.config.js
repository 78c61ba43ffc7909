/** @type {(phase: string) => import("next").NextConfig} */
const config = (phase) => ({
  poweredByHeader: false,
  serverExternalPackages: ["@prisma/adapter-libsql", "@prisma/adapter-pg"],
  // Only this mode traces all that Next needs to start, which scripts/next-runtime.mjs copies. We run our own server.
  output: phase === "phase-production-build" ? "standalone" : undefined,
  // For a server of our own, Next also checks that these files exist. It never loads them.
  outputFileTracingIncludes: {
    "/": ["node_modules/next/dist/compiled/{webpack/*,@babel/runtime/package.json}"],
  },
  // The optimiser needs a native library, which the package does not carry.
  images: { unoptimized: true },
  // An installed package may be read-only.
  experimental: { isrFlushToDisk: false },
  // `npm run typecheck` does this, so that the first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
});

export default config;
