import { formatCount, formatDate, formatPart, formatPercent, plural } from "@/lib/base/format";
import type { OnsetNote } from "@/lib/contracts/onset";
import type { SettingChange } from "@/lib/domain/run/settings";
import type { OnsetJudgement, Suspect, Tally } from "@/lib/judge/onset/onset";
import { onBranch } from "./shared-words";

/** A sentence names so many suspects, and counts the rest. */
const NAMED = 3;

export const nameOfMerge = ({ pull, commit }: { pull: number | null; commit: string }): string =>
  pull === null ? `commit ${commit.slice(0, 7)}` : `#${pull}`;

/** A weighing is never certain, although its figure may round to 1. */
export const chanceInWords = (chance: number): string =>
  chance > 0.999 ? "over 99.9%" : chance < 0.001 ? "under 0.1%" : formatPercent(chance);

const listOf = (items: readonly string[], type: "conjunction" | "disjunction" = "conjunction") =>
  new Intl.ListFormat("en-GB", { type }).format(items);
const hitsOf = ({ hits, clean }: Tally) => formatPart(hits, hits + clean, "run");

/** It names PRs only by number, so it can go wherever the error's own title can. */
export function onsetHeadline({ kind, isReturn, suspects, chances }: OnsetJudgement): string {
  const [started, startedIt] = isReturn ? ["brought back", "brought it back"] : ["started", "started it"];
  const names = suspects.slice(0, NAMED).map(nameOfMerge);
  const more = suspects.length > NAMED ? [plural(suspects.length - NAMED, "other")] : [];
  switch (kind) {
    case "pull": {
      const { revert } = suspects[0]!;
      return revert?.confirms
        ? `It was ${started} by ${names[0]}: its revert, ${nameOfMerge(revert)}, confirms that.`
        : `Likely ${started} by ${names[0]}.`;
    }
    case "suspects":
      return chances!.pulls < 0.5
        ? `Perhaps ${started} by ${listOf([...names, ...more], "disjunction")}, but more likely by no commit here.`
        : `Likely ${started} by ${listOf([...names, ...more], "disjunction")}, or by something outside the repo.`;
    case "outside":
      return `No commit here ${startedIt}: look outside the repo.`;
    case "long-standing":
      return `No commit here ${startedIt}: it was likely there all along.`;
    case "unknown":
      return `What ${startedIt} is not known.`;
  }
}

function evidenceOf(onset: OnsetJudgement): string[] {
  const { kind, obstacle, chances, suspects, before, since, lastClean, firstHit } = onset;
  const timing = lastClean
    ? `After ${plural(before.clean, "clean run")}, it has hit ${hitsOf(since)} from ${formatDate(firstHit.at)}.`
    : "";
  const branches = onset.sameCommit.flatMap(({ branch }) => branch ?? []);
  const commits = listOf(onset.sameCommit.map(({ commit }) => commit.slice(0, 7)));
  const sameCommit =
    onset.sameCommit.length === 0
      ? ""
      : `The same commit passed before${branches.length > 0 ? `, on ${listOf(branches)}` : ""} (${commits}).`;
  if (kind === "pull") {
    const { exposed, others, chance } = suspects[0]!;
    return [
      `It hit ${hitsOf(exposed)} with that change, and ${hitsOf(others)} without. The chance is ${chanceInWords(chance)}.`,
    ];
  }
  if (chances) {
    const shares = [
      `${chanceInWords(chances.pulls)} for a change in the repo`,
      `${chanceInWords(chances.outside)} for something outside`,
      `${chanceInWords(chances.longStanding)} for an old flake`,
    ];
    const tooMany = `The runs do not tell ${formatCount(onset.suspectCount)} changes apart, and more hits would narrow them down.`;
    return [timing, sameCommit, `The chances are ${listOf(shares)}.`, obstacle ? tooMany : ""];
  }
  switch (obstacle) {
    case "no-earlier-runs":
      return [
        `No stored run was clean of it in the 30 days before ${formatDate(firstHit.at)}, so it may be much older. Earlier runs would tell.`,
      ];
    case "one-hit":
      return [
        `It has hit one run, after ${plural(before.clean, "clean one")}.`,
        sameCommit,
        "Another hit would tell more.",
      ];
    case "one-pull":
      return [`Only the runs of #${onset.onlyPull} have had it, so it may be that PR's own.`];
    default:
      return [
        timing,
        sameCommit,
        firstHit.repo && firstHit.commit
          ? "The commits around it are not stored, so no PR is named or cleared. They are read only from GitHub."
          : "Its runs do not say which commit they tested, so no PR is named or cleared.",
      ];
  }
}

export function onsetInWords(onset: OnsetJudgement): { headline: string; summary: string } {
  const headline = onsetHeadline(onset);
  return { headline, summary: [headline, ...evidenceOf(onset)].filter(Boolean).join(" ") };
}

export function reasonsInWords({ exposed, others, own, picks, touches, revert }: Suspect): string[] {
  const ending = revert?.confirms ? `, and the ${plural(revert.clean, "run")} since did not have it` : "";
  return [
    `It hit ${hitsOf(exposed)} with this change, and ${hitsOf(others)} without.`,
    own.hits > 0 && `It hit this PR's own runs before the merge: ${hitsOf(own)}.`,
    own.hits === 0 && own.clean > 0 && "This PR's own runs did not have it.",
    ...picks.map(
      (pick) =>
        pick.brought && `It reached ${pick.branch ?? "another branch"} with the cherry-pick, ${nameOfMerge(pick)}.`,
    ),
    touches && `This change touches the failing file, ${touches}.`,
    revert && `This change was reverted by ${nameOfMerge(revert)}${ending}.`,
  ].filter((reason): reason is string => Boolean(reason));
}

/** For the author of a PR whose run had the error. It is `null` unless the onset clears that PR. */
export function notYouInWords(note: OnsetNote | null, pull: number): string | null {
  if (note?.kind === "outside") return "It started outside the repo, not with this PR.";
  if (note?.kind !== "pull" || note.pull === null || note.pull === pull) return null;
  return `It was likely broken${onBranch(note.branch)} by #${note.pull}, not by you.`;
}

export const suspectMergedInWords = (
  suspect: Pick<Suspect, "pull" | "commit" | "branch" | "title">,
  isReturn: boolean,
) =>
  `The likely cause${isReturn ? " of its return" : ""}, ${nameOfMerge(suspect)}, merged${onBranch(suspect.branch)}${suspect.title && `: ${suspect.title}`}`;

export const suspectRevertedInWords = (suspect: Suspect, revert: NonNullable<Suspect["revert"]>): string =>
  `The revert of the likely cause, ${nameOfMerge(revert)}, merged${onBranch(revert.branch)}${revert.confirms ? `, and the runs since confirm ${nameOfMerge(suspect)}` : ""}`;

const LONG_VALUE = 60;

/** Of two long values, such as commands, only the words that differ are kept. */
export function settingChangeInWords({ before, after }: SettingChange): { before: string; after: string } {
  if (before === null || after === null) return { before: before ?? "not set", after: after ?? "not set" };
  if (Math.max(before.length, after.length) <= LONG_VALUE) return { before, after };
  const [was, is] = [before.split(" "), after.split(" ")];
  const own = (words: string[], other: string[]) => words.filter((word) => !other.includes(word)).join(" ");
  const [gone, added] = [own(was, is), own(is, was)];
  if (gone === before || (!gone && !added)) return { before, after };
  return { before: `… ${gone && `${gone} …`}`.trim(), after: `… ${added && `${added} …`}`.trim() };
}

/** `merges` is `null` where the commits are not stored. */
export function lastPassInWords(at: number, isSameCommit: boolean, merges: number | null): string {
  const opening = `It last passed on ${formatDate(at)}`;
  if (isSameCommit) return `${opening}, on the same commit.`;
  return merges === null ? `${opening}.` : `${opening}, ${plural(merges, "change")} earlier.`;
}
