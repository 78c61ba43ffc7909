import type { Metadata } from "next";
import type { ReactNode } from "react";
import { FEED_PATH } from "@/lib/contracts/links";
import { addressOf } from "@/lib/contracts/site/target";
import { Document } from "./shell/document";
import { Link, PlainLink } from "./components/link";
import { KeptSections } from "./shell/kept-sections";
import { Masthead } from "./shell/masthead";
import { SiteStatus } from "./shell/site-status";
import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/tables.css";
import "./styles/cards.css";
import "./styles/runs.css";
import "./styles/charts.css";
import "./styles/verdict.css";

export const dynamic = "force-dynamic";
export const generateMetadata = (): Metadata => ({
  title: { default: "flakeproof", template: "%s · flakeproof" },
  icons: addressOf("/icon.svg"),
  alternates: { types: { "application/atom+xml": addressOf(FEED_PATH) ?? null } },
});

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <Document>
      <header>
        <a className="skip" href="#main">
          Skip to the content
        </a>
        <Masthead />
        <SiteStatus />
      </header>
      <main id="main" className="page-width">
        {children}
      </main>
      <KeptSections />
      <footer className="page-width small muted">
        <nav className="inline" aria-label="Tools">
          <Link href="/variants">Variants</Link>
          <Link href="/evidence">Calculator</Link>
          <Link href="/reference">API</Link>
          <PlainLink href={FEED_PATH}>Feed</PlainLink>
        </nav>
        <p>Times are in your zone, with UTC on hover. Dates without a time, and those on charts, are in UTC.</p>
      </footer>
    </Document>
  );
}
