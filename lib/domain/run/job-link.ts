/** The build ID in the link of a job on GitHub Actions or GitLab. Such a link does not name the job. */
export const buildIdOfJobLink = (pathname: string): string | undefined =>
  /\/(?:actions\/runs\/\d+\/job|-\/jobs)\/(\d+)\/?$/.exec(pathname)?.[1];
