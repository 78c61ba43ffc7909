"use client";

import Form from "next/form";
import { useEffect, useRef } from "react";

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
    <Form action="/search" prefetch={false} role="search">
      <input
        ref={search}
        type="search"
        name="q"
        required
        aria-label="Search"
        placeholder="Paste an error, a PR or a Prow link"
      />
    </Form>
  );
}
