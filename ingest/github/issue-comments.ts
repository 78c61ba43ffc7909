import { currentContext } from "@/lib/config/context";
import { shortHash } from "@/lib/base/hash";
import { withLease } from "@/lib/db/lease";
import { keyOfPull } from "@/lib/domain/run/pull";
import type { ErrorNews } from "@/lib/render/markdown/error-news";
import { issueAsMarkdown } from "@/lib/render/markdown/issue-comment";
import { withWithheldNote } from "@/lib/render/markdown/withheld";
import { stateInWords } from "@/lib/render/words/life-words";
import { isWorthWriting, type Commenter } from "./commenter";
import { hasNews, type ThreadNews } from "./error-news";

const gistOf = ({ id, event, ...life }: ErrorNews) => [
  id,
  stateInWords(life),
  event?.kind,
  event?.change,
  event?.number,
];

/** Leaves GitHub alone unless what the comment says has changed. */
export async function commentOnIssue(commenter: Commenter, { name, links, errors }: ThreadNews): Promise<void> {
  const filter = await commenter.filterFor(name.repo);
  const shown = filter.hidesAnything ? await filter.ofLinks(links) : errors;
  const withheld = [...filter.withheld].sort();
  const draft = {
    digest: [shortHash([errors.map(gistOf), filter.hidesAnything && shown.map(gistOf)]), ...withheld].join(" "),
    whole: { body: () => issueAsMarkdown(currentContext(), errors), mayPost: hasNews(errors) },
    forPublic: { body: () => withWithheldNote(issueAsMarkdown(currentContext(), shown)), mayPost: hasNews(shown) },
    withheld,
    // A note that came with the first private failure would tell of it.
    isAlwaysFiltered: filter.hidesAnything,
  };
  if (await isWorthWriting(name, draft))
    await withLease(`comment ${keyOfPull(name)}`, () => commenter.write(name, draft));
}
