"use client";

import { useState } from "react";
import { withQuery, type Query } from "@/lib/contracts/links";
import { messageOf } from "@/lib/base/problem";
import { SECOND, toIso } from "@/lib/base/time";
import { addressOf } from "@/lib/contracts/site/target";
import { fetchFromSite } from "../shell/api-client";

/** A page served over plain HTTP has no clipboard, so then the text is shown, selected. */
function CopyButton({ label, getText }: { label: string; getText(): Promise<string> }) {
  const [state, setState] = useState<{ isCopied?: true; text?: string; error?: string }>({});
  async function copy() {
    let text;
    try {
      text = await getText();
      await navigator.clipboard.writeText(text);
      setState({ isCopied: true });
      setTimeout(() => setState({}), 2 * SECOND);
    } catch (error) {
      setState(text === undefined ? { error: messageOf(error) } : { text });
    }
  }
  return (
    <span className="copy">
      <button type="button" onClick={() => void copy()}>
        <span className={state.isCopied && "invisible"}>{label}</span>
        <span role="status">{state.isCopied && "Copied"}</span>
      </button>
      {state.error && (
        <span role="alert" className="failed small">
          Nothing was copied: {state.error}
        </span>
      )}
      {state.text && (
        <textarea
          aria-label="The text to copy"
          readOnly
          autoFocus
          value={state.text}
          onFocus={({ target }) => target.select()}
        />
      )}
    </span>
  );
}

export const CopyCode = ({ text }: { text: string | null }) =>
  text && (
    <span className="inline">
      <code>{text}</code>
      <CopyButton label="Copy" getText={async () => text} />
    </span>
  );

export const CopyText = ({ text, label }: { text: string; label: string }) => (
  <CopyButton label={label} getText={async () => text} />
);

/** Copies the API route at `path` as Markdown, whose links on a server go on showing the figures of this moment. */
export function CopyMarkdown({
  path,
  query = {},
  label = "Copy as Markdown",
}: {
  path: string;
  query?: Query;
  label?: string;
}) {
  const addressAsOf = (asOf: Query[string]) =>
    addressOf(withQuery(`/api/v1${path}`, { ...query, asOf, format: "markdown", links: "here" }));
  // Asking for the address while rendering is what gets the file published.
  if (!addressAsOf(null)) return null;
  const getText = async () => (await fetchFromSite(addressAsOf(query.asOf || toIso(Date.now())))).text();
  return <CopyButton label={label} getText={getText} />;
}
