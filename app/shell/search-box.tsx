"use client";

import { useEffect, useRef } from "react";
import { QueryForm } from "../components/query-form";

/** The `/` key focuses it. */
export function SearchBox() {
  const search = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusSearch(event: KeyboardEvent) {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      search.current?.focus();
    }
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);

  return (
    <QueryForm className="" action="/search" role="search">
      <input
        ref={search}
        type="search"
        name="q"
        required
        aria-label="Search"
        placeholder="Paste an error, a PR or a Prow link"
      />
    </QueryForm>
  );
}
