import { distinct } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import type { OnsetNote } from "@/lib/contracts/onset";
import type { Blame, Finding } from "@/lib/domain/pull/blame";
import { isSameRepo } from "@/lib/domain/run/run";
import { notYouInWords } from "@/lib/render/words/onset-words";
import { findOnsetNotes } from "../life/onset";
import type { Subject } from "./pull-series";

/** A PR can cause an error by itself that something else began, so an onset clears it only where the runs have too. */
export const isOthers = ({ cause }: Finding): boolean => cause === "broken-for-everyone" || cause === "known-flake";

/** By an error's ID, the onset that shows that it did not start with this PR. One in another repo is left out: its PR's
 * number would mislead, and a comment must not tell of a repo that may be private. */
export async function findClearingOnsets(
  context: Context,
  { repo, pull, asOf }: Subject,
  errors: Blame["errors"],
): Promise<Map<string, OnsetNote>> {
  const ids = distinct(errors.flatMap(({ id, finding }) => (isOthers(finding) ? id : [])));
  const notes = await findOnsetNotes(context, ids, asOf);
  return new Map(
    notes.flatMap((note, index) =>
      note?.repo && isSameRepo(note.repo, repo) && notYouInWords(note, pull) ? [[ids[index]!, note]] : [],
    ),
  );
}
