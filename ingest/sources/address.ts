import { Problem } from "@/lib/base/problem";
import type { SourceConfig } from "@/lib/config";
import { actions } from "./actions";
import { gitlab } from "./gitlab";
import { prow } from "./prow";
import type { Source, SourceKind } from "./source";

/** The first that knows a link has it. */
const KINDS: SourceKind[] = [actions, gitlab, prow];

const FORMS =
  "Give a GitHub repo, a GitLab project, gs://BUCKET[/PATH], s3://BUCKET[/PATH], a Prow run, job-history or pr-history " +
  "link, a gcsweb link, or a directory. For a GitLab of your own set GITLAB_HOST, and for GitHub Enterprise GITHUB_API_URL.";

/** The source that an address names. Nothing is fetched. `configured` helps to place a link to a PR. */
export function sourceAt(link: string, configured: readonly SourceConfig[] = []): Source {
  for (const kind of KINDS) {
    const source = kind(link.trim(), configured);
    if (source) return source;
  }
  throw new Problem("bad-input", `${link.trim()} is not a source. ${FORMS}`);
}
