import type { HttpOptions } from "../remote/http";
import type { Source } from "../source";
import { examineProject } from "./examine";
import type { Pipeline, Project } from "./pipeline";
import { ProjectSync } from "./project-sync";

interface Options<Own extends Pipeline> {
  url: string;
  ifEmpty: string;
  connect(http: HttpOptions, onWarning: (warning: string) => void): Project<Own>;
  isOnGitHub?: boolean;
}

/** The source for a project in a CI system that has an API. */
export function projectSource<Own extends Pipeline>({ url, ifEmpty, connect, isOnGitHub }: Options<Own>): Source {
  // Both systems ignore case.
  const home = url.toLowerCase();
  return {
    home,
    ifEmpty,
    open: ({ synthetic }, intake, http) => ({
      readRuns: (selection) =>
        new ProjectSync(connect(http, intake.options.onWarning), home, selection, intake, synthetic).run(),
    }),
    async propose({ jobs }) {
      const { hasToken, tokenAdvice } = connect({}, () => {});
      return { url, jobs, warnings: hasToken ? [] : [tokenAdvice] };
    },
    async examine(exam, { synthetic }, selection) {
      const warnings: string[] = [];
      const project = connect({}, (warning) => warnings.push(warning));
      await examineProject(exam, project, selection, { ifEmpty, warnings });
      return isOnGitHub && !synthetic ? project.repo : undefined;
    },
  };
}
