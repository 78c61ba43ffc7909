import { currentContext } from "@/lib/config/context";
import { findCommentAuthor, findCommentDigest, recordComment } from "@/lib/db/github/comments";
import type { PullName } from "@/lib/domain/run/pull";
import type { GitHub } from "@/lib/github/client";
import { lookUpIsPublic } from "@/lib/github/lookups";
import { writeStickyComment, type Written } from "@/lib/github/sticky-comment";
import { COMMENT_MARKER } from "@/lib/render/markdown/pull-comment";
import { withheldWarning } from "@/lib/render/markdown/withheld";
import { PublicFilter } from "./public-comments";

export interface Wording {
  body(): string;
  /** False if it is only worth updating a comment that is there. */
  mayPost: boolean;
}

/** A comment, as a private repo gets it and as any other does. */
export interface Draft {
  /** Changes when it would say something new. */
  digest: string;
  whole: Wording;
  forPublic: Wording;
  /** The names of what `forPublic` leaves out. */
  withheld: string[];
  /** A public repo gets `forPublic` even while that leaves nothing out. */
  isAlwaysFiltered?: boolean;
}

/** Whether a conclusion has changed since the last time, and there is something to say or to take back. */
export async function isWorthWriting(name: PullName, { digest, whole, forPublic }: Draft): Promise<boolean> {
  const last = await findCommentDigest(name);
  return digest !== last && (whole.mayPost || forPublic.mayPost || last !== undefined);
}

/** The comments that follow one sync, or one command. Every comment is written through it. */
export class Commenter {
  private filters?: ReturnType<typeof PublicFilter.load>;
  private readonly isPrivate = new Map<string, boolean>();
  private readonly withheld = new Set<string>();

  /** With no `github`, every repo is taken for public, and nothing can be written. */
  constructor(private readonly github?: GitHub) {}

  get warnings(): string[] {
    return this.withheld.size > 0 ? [withheldWarning([...this.withheld])] : [];
  }

  async filterFor(repo: string): Promise<PublicFilter> {
    return (await (this.filters ??= PublicFilter.load(currentContext())))(repo);
  }

  /** No stored answer will do, since a private repo may have been opened since. */
  async wordingFor(repo: string, { whole, forPublic, withheld, isAlwaysFiltered }: Draft): Promise<Wording> {
    if (withheld.length === 0 && !isAlwaysFiltered) return whole;
    if (this.github && !this.isPrivate.has(repo))
      this.isPrivate.set(repo, (await lookUpIsPublic(this.github, repo)) === false);
    if (this.isPrivate.get(repo)) return whole;
    for (const name of withheld) this.withheld.add(name);
    return forPublic;
  }

  async write(name: PullName, draft: Draft): Promise<Written> {
    const { body, mayPost } = await this.wordingFor(name.repo, draft);
    const written = await writeStickyComment(this.github!, name, {
      body: body(),
      mayPost,
      marker: COMMENT_MARKER,
      lastAuthor: await findCommentAuthor(),
    });
    await recordComment(name, draft.digest, written.author);
    return written;
  }
}
