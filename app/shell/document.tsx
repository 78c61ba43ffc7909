import { headers } from "next/headers";
import type { ReactNode } from "react";
import { CATALOG_FILE, currentSite, PAGE_PATH_HEADER } from "@/lib/contracts/site/site";
import { paletteAsCss } from "@/lib/render/chart/palette";
import { Providers } from "./providers";

/** The root of every page. It tells the browser's scripts where the site lives. */
export async function Document({ children }: { children: ReactNode }) {
  const { base, publishing } = currentSite();
  return (
    <html lang="en" data-base={base || undefined}>
      <head>
        <style>{paletteAsCss()}</style>
      </head>
      <body>
        {publishing && (
          // eslint-disable-next-line @next/next/no-sync-scripts -- links cannot be hydrated without the catalog.
          <script src={`${base}${CATALOG_FILE}?v=${publishing.catalogVersion}`} />
        )}
        <Providers publishedPath={publishing ? (await headers()).get(PAGE_PATH_HEADER) : null}>{children}</Providers>
      </body>
    </html>
  );
}
