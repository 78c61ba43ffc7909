import { changePath } from "@/lib/contracts/links";
import { mergeInWords } from "@/lib/render/words/change-words";
import type { ChangeRow } from "@/lib/reports/change/changes";
import { Link } from "../components/link";
import { SyntheticTag } from "../components/section";
import { VerdictSentence } from "../components/verdict";

/** Each change with its one verdict. */
export function ChangeRows({ changes }: { changes: readonly ChangeRow[] }) {
  if (changes.length === 0)
    return (
      <p className="muted prose">
        None yet. A PR that closes an error&apos;s issue is watched by itself. You can also declare a change under{" "}
        <code>changes</code> in flakeproof.yaml, or open a job and compare it at any date.
      </p>
    );
  return (
    <ul className="rows board-rows change-rows" aria-label="Watched changes">
      {changes.map((change) => (
        <li key={change.id}>
          <div>
            <Link href={changePath(change.id)}>{change.title}</Link>
            <p className="small muted">
              {change.pull !== null && `#${change.pull}, `}
              {mergeInWords(change)}
              <SyntheticTag synthetic={change.synthetic} />
            </p>
          </div>
          <VerdictSentence {...change.overall} />
        </li>
      ))}
    </ul>
  );
}
