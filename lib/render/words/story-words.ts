import { formatDate, plural } from "@/lib/base/format";

type Place = { job: string; branch: string | null };
type Fix = { title: string; pull?: number };

const onBranch = (branch: string | null) => (branch ? ` on ${branch}` : "");
const placeOf = ({ job, branch }: Place) => job + onBranch(branch);
const nameOf = ({ pull, title }: Fix) => (pull ? `#${pull}` : `"${title}"`);

/** The events of an error's story. */
export const STORY_WORDS = {
  firstSeen: (place: Place) => `First seen in ${placeOf(place)}`,
  spread: (place: Place) => `Spread to ${placeOf(place)}`,
  spreadFar: (jobs: number, until: string) => `Spread to ${plural(jobs, "job")}, up to ${formatDate(until)}`,
  issueOpened: (number: number, title: string) => `Issue #${number} opened: ${title}`,
  issueTurned: (number: number, isOpen: boolean) => `Issue #${number} ${isOpen ? "reopened" : "closed"}`,
  gone: (fix: Fix) => `The runs show that ${nameOf(fix)} worked`,
  seenWith: (place: Place, fix: Fix) => `Seen in ${placeOf(place)}, in a run that has ${nameOf(fix)}`,
  seenAfterClosing: (place: Place) => `Seen in ${placeOf(place)} after its issue was closed`,
};

/** Those of a fix on one branch. */
export function landingInWords({ pull, title }: Fix, branch: string | null, isPick: boolean, revert?: number) {
  const name = `${isPick ? "Cherry-pick" : "Fix"}${pull ? ` #${pull}` : ""}`;
  return {
    opened: `${name} opened${isPick ? ` for ${branch}` : `: ${title}`}`,
    merged: `${name} merged${onBranch(branch)}`,
    reverted: `${name} reverted${onBranch(branch)} by #${revert}`,
  };
}
