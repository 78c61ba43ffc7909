"use client";

import { useEffect, useRef, type SyntheticEvent } from "react";
import { withQuery } from "@/lib/contracts/links";
import { addressOf } from "@/lib/contracts/site/target";
import { useOpen } from "./navigation";

/** Anything shorter goes into the address as it is, without loading the readers that shorten a failure's text. */
const SHORT_TEXT = 400;

const withoutSpace = (text: string) => text.replace(/\s/g, "");

/** The `/` key focuses it. An input drops the line breaks of a paste, which an error is read by, so they are kept here. */
export function SearchBox() {
  const search = useRef<HTMLInputElement>(null);
  const pasted = useRef("");
  const open = useOpen();
  useEffect(() => {
    function focusSearch(event: KeyboardEvent) {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      search.current?.focus();
      search.current?.select();
    }
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);

  async function submit(event: SyntheticEvent) {
    event.preventDefault();
    const shown = search.current!.value;
    const text = (withoutSpace(shown) === withoutSpace(pasted.current) ? pasted.current : shown).trim();
    const isShort = text.length <= SHORT_TEXT;
    // Nobody edits a long paste in this box, and the next one would be added to it.
    if (!isShort) search.current!.value = "";
    open(withQuery("/search", { q: isShort ? text : (await import("@/lib/domain/failure/gist")).gistOf(text) }));
  }

  return (
    <form action={addressOf("/search")} role="search" onSubmit={(event) => void submit(event)}>
      <input
        ref={search}
        type="search"
        name="q"
        required
        aria-label="Search"
        placeholder="Paste an error, a PR or a Prow link"
        onPaste={({ clipboardData }) => (pasted.current = clipboardData.getData("text/plain"))}
      />
    </form>
  );
}
