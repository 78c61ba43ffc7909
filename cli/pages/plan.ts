import path from "node:path";
import { gitlab } from "@/ingest/sources/gitlab";
import { Problem } from "@/lib/base/problem";
import type { Config } from "@/lib/config";
import { linksToStaticSite } from "@/lib/render/markdown/static-links";
import { planInstall } from "./install";
import { PACKAGE_FILE, packOwnPackage } from "./own-package";
import { findRepository, pagesUrlOf } from "./repository";
import { SCHEDULE_MINUTES, WORKFLOW_FILE, workflowText } from "./workflow";

/** What `init --pages` adds to a config, the files that it writes besides, and what is then left to do. */
export function planPages(configFile: string, flags: { install?: string; url?: string }) {
  const { root, name } = findRepository();
  const config = path.relative(root, configFile).replaceAll(path.sep, "/");
  if (config.startsWith("../") || path.isAbsolute(config))
    throw new Problem(
      "bad-input",
      `${configFile} is outside ${root}, so the workflow could not read it. Check FLAKEPROOF_CONFIG, or unset it.`,
    );
  const publicUrl = flags.url ?? (name && pagesUrlOf(name));
  const here = (file: string) => path.relative(".", path.join(root, file));
  const files = new Map<string, () => string | Promise<Buffer>>();
  files.set(here(WORKFLOW_FILE), () =>
    workflowText({ config, install: planInstall(flags.install || undefined, Date.now()) }),
  );
  if (!flags.install) files.set(here(PACKAGE_FILE), packOwnPackage);

  function stepsLeft(written: Config): string {
    const at = (page: string) => (name ? `: https://github.com/${name}/${page}` : ".");
    const folder = written.sources.find(({ url }) => !url.includes("://"));
    const steps = [
      folder && `Give the workflow a bucket in place of ${folder.url}, which GitHub's machines do not have.`,
      written.sources.some((source) => source.private) &&
        "Give the workflow's sync the private bucket's credentials. Its publish needs --include-private, which " +
          "shows those runs to everyone who can see the site.",
      written.sources.some(({ url }) => gitlab(url, [])) &&
        "Add the repository secret GITLAB_TOKEN, for logs. For a GitLab of your own, add the variable GITLAB_HOST too.",
      !written.publicUrl &&
        `Add "publicUrl: ${publicUrl ?? "https://ORG.github.io/REPO"}" to ${configFile}, for the links in comments.`,
      written.staticSite === undefined &&
        !linksToStaticSite(written) &&
        `Add "staticSite: true" to ${configFile}, so that comments link only to published pages.`,
      `Under Settings > Pages, set Source to "GitHub Actions". This replaces any site that the repository has${at("settings/pages")}`,
      `Commit ${new Intl.ListFormat("en-GB").format([configFile, ...files.keys()])}, and push to the default branch${name ? "" : " on GitHub"}.`,
      `Under Actions > flakeproof, choose "Run workflow"${at(`actions/workflows/${path.basename(WORKFLOW_FILE)}`)}`,
    ].filter(Boolean);
    const site = written.publicUrl ?? publicUrl;
    return [
      "What is left:",
      ...steps.map((step, index) => `  ${index + 1}. ${step}`),
      `The dashboard is then at ${site ?? "the address that the run shows"} and is renewed every ${SCHEDULE_MINUTES} minutes.`,
      "For Slack, add the repository secret FLAKEPROOF_SLACK_WEBHOOK. For comments on PRs, list the repos under",
      `"comments" in ${configFile}. Any but this one needs the secret FLAKEPROOF_GITHUB_TOKEN.`,
    ].join("\n");
  }

  return { settings: { publicUrl, staticSite: true }, files, stepsLeft };
}
