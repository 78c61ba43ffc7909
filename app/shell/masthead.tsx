"use client";

import { Link } from "../components/link";
import { usePagePath } from "./navigation";
import { SearchBox } from "./search-box";

const SECTIONS = { "/": "Board", "/errors": "Errors", "/changes": "Changes", "/jobs": "Jobs", "/tests": "Tests" };

export function Masthead() {
  const pathname = usePagePath();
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
        <SearchBox />
      </div>
    </div>
  );
}
