import type { PullName } from "@/lib/domain/run/pull";
import type { SoughtChange } from "@/lib/domain/search";
import type { Search } from "../explore";

/** So much of a failure's text is in the index. */
export const INDEXED_TEXT = 500;

/** `text` is searched and not shown: an error's newest message, or a test's class. */
interface Entry {
  id: string;
  title: string;
  text: string;
}

/** What a static site's search page loads. Errors and tests that failed last come first. */
export interface SearchIndex {
  changes: SoughtChange[];
  jobs: string[];
  pulls: PullName[];
  errors: (Entry & Pick<Search["errors"][number], "jobs" | "runs" | "firstSeen" | "lastSeen">)[];
  /** The errors to which a Ginkgo process's echo leads. */
  setUpErrorIds: string[];
  tests: Entry[];
}
