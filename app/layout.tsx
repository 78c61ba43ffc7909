import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentContext } from "@/lib/config/context";
import { getHealth } from "@/lib/reports/board/health";
import { Link } from "./components/link";
import { Masthead } from "./shell/masthead";
import { QueryProvider } from "./shell/query-provider";
import { SyncStatus } from "./shell/sync-status";
import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/tables.css";
import "./styles/cards.css";
import "./styles/runs.css";
import "./styles/charts.css";

export const dynamic = "force-dynamic";
export const metadata: Metadata = { title: { default: "flakeproof", template: "%s · flakeproof" } };

export default async function Layout({ children }: { children: ReactNode }) {
  // Without the database the frame still shows, and the page inside says what is wrong.
  const health = await getHealth(currentContext()).catch(() => undefined);
  return (
    <html lang="en">
      <body>
        <QueryProvider>
          <header>
            <a className="skip" href="#main">
              Skip to the content
            </a>
            <Masthead />
            <SyncStatus initial={health} />
          </header>
          <main id="main" className="page-width">
            {children}
          </main>
          <footer className="page-width small muted">
            <nav className="inline" aria-label="Tools">
              <Link href="/variants">Variants</Link>
              <Link href="/evidence">Calculator</Link>
              <Link href="/reference">API</Link>
            </nav>
            <p>Times are in your zone, with UTC on hover. Dates without a time, and those on charts, are in UTC.</p>
          </footer>
        </QueryProvider>
      </body>
    </html>
  );
}
