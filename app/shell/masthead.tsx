"use client";

import Form from "next/form";
import { usePathname } from "next/navigation";
import { useEffect, useRef } from "react";
import { Link } from "../components/link";

const SECTIONS = {
  "/jobs": "Jobs",
  "/errors": "Errors",
  "/tests": "Tests",
  "/variants": "Variants",
  "/evidence": "Calculator",
  "/reference": "API",
};

export function Masthead() {
  const pathname = usePathname();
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
    <div className="masthead">
      <div className="page-width">
        <Link className="wordmark" href="/">
          flakeproof
        </Link>
        <nav aria-label="Sections">
          {Object.entries(SECTIONS).map(([href, name]) => (
            <Link key={href} href={href} aria-current={pathname === href ? "page" : undefined}>
              {name}
            </Link>
          ))}
        </nav>
        <Form action="/search" prefetch={false} role="search">
          <input
            ref={search}
            type="search"
            name="q"
            required
            aria-label="Search"
            placeholder="Search errors, tests, jobs, a PR number or a Prow link"
          />
        </Form>
      </div>
    </div>
  );
}
