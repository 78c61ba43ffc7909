import { plural } from "@/lib/base/format";
import { runPath } from "@/lib/contracts/links";
import type { LastPass } from "@/lib/contracts/onset";
import { nameOfMerge, settingChangeInWords } from "@/lib/render/words/onset-words";
import { Link, Outside } from "./link";
import "./last-pass.css";

/** More merges than this are folded away. */
const LISTED = 5;

export const ChangedSettings = ({ changed }: Pick<LastPass, "changed">) =>
  changed.length > 0 && (
    <ul className="between small" aria-label="What else changed">
      {changed.map((change, index) => {
        const { before, after } = settingChangeInWords(change);
        return (
          <li key={index}>
            <span className="muted">{change.name}:</span> <code>{before}</code> → <code>{after}</code>
          </li>
        );
      })}
    </ul>
  );

/** The last pass before a failed run, and what lies between the two. */
export function SinceLastPass({ lastPass }: { lastPass: LastPass | null }) {
  if (!lastPass) return null;
  const { run, summary, compareUrl, changed } = lastPass;
  const merges = lastPass.merges ?? [];
  const list = merges.length > 0 && (
    <ul className="between small" aria-label="Merged in between">
      {merges.map((merge) => (
        <li key={merge.commit}>
          <Outside href={merge.url}>{nameOfMerge(merge)}</Outside> {merge.title}
        </li>
      ))}
    </ul>
  );
  return (
    <div className="stack tight">
      <p className="small">
        {summary} <Link href={runPath(run.job, run.buildId)}>That run</Link>
        {compareUrl && (
          <>
            {" · "}
            <Outside href={compareUrl}>Compare the commits</Outside>
          </>
        )}
      </p>
      {merges.length > LISTED ? (
        <details>
          <summary className="small">The {plural(merges.length, "change")} in between</summary>
          {list}
        </details>
      ) : (
        list
      )}
      <ChangedSettings changed={changed} />
    </div>
  );
}
