import { Link } from "@/app/components/link";
import type { ChangeReport } from "@/lib/contracts/changes";
import { olderRunsPath } from "@/lib/contracts/links";
import { missingRunsInWords, notStoredInWords } from "@/lib/render/words/change-words";

/** What is known of the change's jobs that have no stored run. */
export function NotStored({ change, claims }: { change: ChangeReport; claims: ChangeReport["claims"] }) {
  const sentences = notStoredInWords(change.comparisons.length === 0 ? change.baselines : [], claims);
  if (sentences.length === 0) return null;
  return (
    <section className="card stack muted">
      {sentences.map((sentence, index) => (
        <p key={index}>{sentence}</p>
      ))}
    </section>
  );
}

export function MissingHistory({ id, missingHistory: missing }: ChangeReport) {
  if (!missing) return null;
  return (
    <p id="gap" className={missing.blocksVerdict ? "prose" : "small muted"}>
      {missingRunsInWords(missing)}.{" "}
      <Link href={olderRunsPath(id)}>{missing.blocksVerdict ? "Add them to get a verdict" : "How to add them"}</Link>
    </p>
  );
}
