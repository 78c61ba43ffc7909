/** @type {(phase: string) => import("next").NextConfig} */
const config = (phase) => ({
  poweredByHeader: false,
  // Next.js with its compiler is over 300 MB. The standalone folder has the part that serves pages, for our own server.
  output: phase === "phase-production-build" ? "standalone" : undefined,
  // A server of our own reads this file, and Next checks that the others exist.
  outputFileTracingIncludes: {
    "/": ["next.config.js", "node_modules/next/dist/compiled/{webpack/*,@babel/runtime/package.json}"],
  },
  // Next would reach it through a symlink, which npm does not pack.
  transpilePackages: ["@prisma/client"],
  // Next can do without these. The optimiser of images would bring this machine's native code.
  outputFileTracingExcludes: { "*": ["node_modules/{sharp,@img,@opentelemetry}/**"] },
  images: { unoptimized: true },
  // An installed package may be read-only. A page that nobody opens need take no memory.
  experimental: { isrFlushToDisk: false, preloadEntriesOnStart: false },
  // `npm run typecheck` does this, so that the first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
});

export default config;
