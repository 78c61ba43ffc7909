import { randomUUID } from "node:crypto";
import { connectGitHub, repoParts, statusOf } from "@/lib/github/client";
import { retrying, type Patience } from "./requests";

export const DEPLOY_BRANCH = "flakeproof-deployed";

const README =
  "GitHub Pages needs a new commit for each deployment, so flakeproof replaces this branch's only commit every time. " +
  "The branch also shows that a run which finds no saved database is not the first.\n";

/** Pages may ignore a version that it has seen, and refuses one that is no commit of the repo. This branch gives it a
 * new one each time. Its commit has no parent and always the same file, so the repo does not grow. */
export class DeployBranch {
  private readonly git = connectGitHub({ patient: true }).rest.git;
  private readonly ref = `heads/${DEPLOY_BRANCH}`;

  constructor(
    private readonly repo: string,
    private readonly patience: Patience = {},
  ) {}

  exists(): Promise<boolean> {
    // A repo with no commit at all answers 409.
    const isMissing = (error: unknown) => [404, 409].includes(statusOf(error) ?? 0);
    const find = () =>
      this.git.getRef({ ...repoParts(this.repo), ref: this.ref }).then(
        () => true,
        (error: unknown) => (isMissing(error) ? false : Promise.reject(error)),
      );
    return retrying(find, this.patience);
  }

  /** Gives the new commit. */
  async renew(): Promise<string> {
    const { git, ref } = this;
    const where = repoParts(this.repo);
    const exists = await this.exists();
    return retrying(async () => {
      const file = { path: "README.md", mode: "100644", type: "blob", content: README } as const;
      const tree = (await git.createTree({ ...where, tree: [file] })).data.sha;
      const message = `Deploy the dashboard [skip ci]\n\n${randomUUID()}`;
      const { sha } = (await git.createCommit({ ...where, tree, message, parents: [] })).data;
      if (exists) await git.updateRef({ ...where, ref, sha, force: true });
      else await git.createRef({ ...where, ref: `refs/${ref}`, sha });
      return sha;
    }, this.patience);
  }
}
