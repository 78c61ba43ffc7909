import type { ReactNode } from "react";
import { withQuery, type Query } from "@/lib/contracts/links";
import { INCOMPLETE_WARNING } from "@/lib/render/words/sync-words";
import type { View } from "../shell/view";
import { Link, PlainLink } from "./link";
import { NextPage, Tabs } from "./view-links";

export { Tabs };

/** A card with a heading. A table directly inside it runs from edge to edge. */
export function Section({
  id,
  title,
  aside,
  children,
}: {
  id?: string;
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section id={id} className="card stack">
      <div className="section-head">
        <h2>{title}</h2>
        {aside && <div className="inline small">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

/** The same figures from the API route at `path`, as a file for a spreadsheet. */
export const CsvLink = ({ path, query }: { path: string; query?: Query }) => (
  <PlainLink href={withQuery(`/api/v1${path}`, { ...query, format: "csv" })} download>
    CSV
  </PlainLink>
);

export function OnlyFailedTabs({ view, name }: { view: View; name: string }) {
  const tabs = [
    { name: "All", href: view.href({ only: null }), current: !view.fields.only },
    { name, href: view.href({ only: "failed" }), current: Boolean(view.fields.only) },
  ];
  return <Tabs label="Runs to list" tabs={tabs} />;
}

export function Pager({ view, nextCursor, section }: { view: View; nextCursor: string | null; section?: string }) {
  if (!nextCursor && !view.fields.cursor) return null;
  return (
    <p className="inline small">
      {view.fields.cursor && <Link href={view.href({}, section)}>Back to the first</Link>}
      {nextCursor && <NextPage href={view.href({ cursor: nextCursor }, section)} />}
    </p>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>] : [],
      )}
    </dl>
  );
}

/** For data that is invented, on a server whose config does not say so of every page. */
export const SyntheticTag = ({ synthetic }: { synthetic: boolean }) =>
  synthetic && <span className="flaky small synthetic-tag"> synthetic</span>;

/** Text that may scroll, so the keyboard has to be able to reach it. */
export const Preformatted = ({ children }: { children: string }) => <pre tabIndex={0}>{children}</pre>;

/** For figures across jobs whose answer says that it is not `complete`. */
export const IncompleteNote = ({ complete }: { complete: boolean }) =>
  !complete && (
    <p className="prose flaky small" role="note">
      {INCOMPLETE_WARNING} Reload in a moment.
    </p>
  );
