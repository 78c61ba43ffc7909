import { currentContext } from "@/lib/config/context";
import { shortHash } from "@/lib/base/hash";
import { withLease } from "@/lib/db/lease";
import { keyOfPull } from "@/lib/domain/run/pull";
import { issueAsMarkdown } from "@/lib/render/markdown/issue-comment";
import { withWithheldNote } from "@/lib/render/markdown/withheld";
import { isWorthWriting, type Commenter } from "./commenter";
import { hasNews, type ThreadNews } from "./error-news";

/** Leaves GitHub alone unless what the comment says has changed. */
export async function commentOnIssue(commenter: Commenter, { name, errors }: ThreadNews): Promise<void> {
  const filter = await commenter.filterFor(name.repo);
  const shown = await filter.ofNews(errors);
  const withheld = [...filter.withheld].sort();
  const draft = {
    digest: [shortHash(errors.map(({ id, event }) => [id, event?.kind, event?.change])), ...withheld].join(" "),
    whole: { body: () => issueAsMarkdown(currentContext(), errors), mayPost: hasNews(errors) },
    forPublic: { body: () => withWithheldNote(issueAsMarkdown(currentContext(), shown)), mayPost: hasNews(shown) },
    withheld,
  };
  if (await isWorthWriting(name, draft))
    await withLease(`comment ${keyOfPull(name)}`, () => commenter.write(name, draft));
}
