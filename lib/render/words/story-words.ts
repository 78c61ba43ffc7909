import { formatDate, plural } from "@/lib/base/format";
import { nameOfFix, onBranch } from "./shared-words";

type Place = { job: string; branch: string | null };
type Fix = { title: string; pull?: number };

const placeOf = ({ job, branch }: Place) => job + onBranch(branch);

/** The events of an error's story. */
export const STORY_WORDS = {
  firstSeen: (place: Place) => `First seen in ${placeOf(place)}`,
  spread: (place: Place) => `Spread to ${placeOf(place)}`,
  spreadFar: (jobs: number, until: string) => `Spread to ${plural(jobs, "job")}, up to ${formatDate(until)}`,
  issueOpened: (number: number, title: string) => `Issue #${number} opened: ${title}`,
  issueTurned: (number: number, isOpen: boolean) => `Issue #${number} ${isOpen ? "reopened" : "closed"}`,
  gone: (fix: Fix) => `The runs show that ${nameOfFix(fix)} worked`,
  seenWith: (place: Place, fix: Fix) => `Seen in ${placeOf(place)}, in a run that has ${nameOfFix(fix)}`,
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
