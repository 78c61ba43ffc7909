import type { Board } from "@/lib/contracts/board";
import { githubDoubt } from "@/lib/render/words/board-words";
import { IncompleteNote } from "../components/section";

/** What the figures of a board or a branch may be missing. */
export function DataNotes({ complete, github, errors }: Pick<Board, "complete" | "github" | "errors">) {
  const doubt = errors.length > 0 && githubDoubt(github);
  return (
    <>
      <IncompleteNote complete={complete} />
      {doubt && (
        <p className="small muted" role="note">
          {doubt}
        </p>
      )}
    </>
  );
}
