import { StateMark } from "@/app/components/error-state";
import { Link, Outside } from "@/app/components/link";
import { Section } from "@/app/components/section";
import { formatDate, formatTime } from "@/lib/base/format";
import type { StoryEvent } from "@/lib/contracts/life";
import { changePath, jobPath } from "@/lib/contracts/links";
import type { Moment } from "@/lib/contracts/timeline";
import type { ErrorState } from "@/lib/judge/life/state";
import { STORY_WORDS } from "@/lib/render/words/story-words";

/** An event has the mark of the state that it leads to. */
const MARKS: Record<StoryEvent["kind"], ErrorState> = {
  "cause-merged": "new",
  "cause-reverted": "verifying",
  "first-seen": "new",
  spread: "new",
  "issue-opened": "active",
  "issue-closed": "active",
  "issue-reopened": "active",
  "fix-opened": "fixing",
  "fix-merged": "verifying",
  "fix-reverted": "returned",
  gone: "gone",
  returned: "returned",
  persists: "persists",
};
/** From this many in a row, the jobs that it spread to are folded into one line. */
const FOLDED_SPREAD = 3;

/** The events that the chart draws, the most important first. */
export function momentsOf(story: readonly StoryEvent[]): Moment[] {
  const drawn = (kinds: StoryEvent["kind"][], kind: Moment["kind"]) =>
    story
      .filter((event) => kinds.includes(event.kind))
      .map(({ at, text }): Moment => ({ at: Date.parse(at), kind, label: text.split(":")[0]! }));
  return [...drawn(["fix-merged", "fix-reverted"], "change"), ...drawn(["issue-opened"], "note")];
}

function inRows(story: readonly StoryEvent[]): StoryEvent[][] {
  const rows: StoryEvent[][] = [];
  for (const event of story) {
    if (event.kind === "spread" && rows.at(-1)?.[0]!.kind === "spread") rows.at(-1)!.push(event);
    else rows.push([event]);
  }
  return rows.flatMap((row) => (row.length >= FOLDED_SPREAD ? [row] : row.map((event) => [event])));
}

/** An event's words, in which its job, or else its issue or PR, is a link. */
function Words({ event: { kind, text, job, number, url, change } }: { event: StoryEvent }) {
  const name = job ?? (number === null ? "" : `#${number}`);
  const start = name ? text.indexOf(name) : 0;
  const hasVerdict =
    change !== null && (kind === "gone" || kind === "returned" || kind === "persists" || kind === "fix-merged");
  return (
    <>
      {text.slice(0, start)}
      {job ? <Link href={jobPath(job)}>{job}</Link> : <Outside href={url}>{name}</Outside>}
      {text.slice(start + name.length)}
      {hasVerdict && (
        <span className="small">
          {" · "}
          <Link href={changePath(change)}>Verdict</Link>
        </span>
      )}
    </>
  );
}

/** An error's life on one timeline, oldest first. */
export function Story({ story }: { story: StoryEvent[] }) {
  return (
    <Section title="Its story">
      <ol className="story" aria-label="Its story">
        {inRows(story).map((row, index) => {
          const { at, kind } = row[0]!;
          return (
            <li key={index} data-kind={kind}>
              <time className="muted" dateTime={at} title={formatTime(at)}>
                {formatDate(at)}
              </time>
              <StateMark state={MARKS[kind]} />
              {row.length === 1 ? (
                <p>
                  <Words event={row[0]!} />
                </p>
              ) : (
                <details>
                  <summary>{STORY_WORDS.spreadFar(new Set(row.map(({ job }) => job)).size, row.at(-1)!.at)}</summary>
                  {row.map((event, place) => (
                    <p key={place} className="small">
                      <span className="muted">{formatDate(event.at)}:</span> <Words event={event} />
                    </p>
                  ))}
                </details>
              )}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
