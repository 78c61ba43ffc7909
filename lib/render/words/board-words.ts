import type { GitHubKnowledge } from "@/lib/contracts/life";
import type { ErrorState } from "@/lib/judge/life/state";

export const STATE_NAMES: Record<ErrorState, string> = {
  new: "New",
  active: "Active",
  fixing: "Fix open",
  persists: "Still seen",
  "needs-backport": "Needs a backport",
  verifying: "Fix merged",
  gone: "Gone",
  returned: "Came back",
  quiet: "Quiet",
};

/** Why issues and fixes may be missing, or `null` if GitHub has told all or is not asked. */
export function githubDoubt({ status, problem }: GitHubKnowledge): string | null {
  if (status === "read" || status === "off") return null;
  return `${status === "unread" ? "Issues and fixes are not known." : "Some issues and fixes may be missing."} ${problem ?? ""}`.trim();
}
