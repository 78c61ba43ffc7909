import { formatsOf, ROUTES, type Contract } from "@/lib/contracts/routes";

const FILES = Object.entries<Contract>(ROUTES).flatMap(([route, contract]) => {
  // A route such as /badges/jobs/{job} or /jobs/{job}/runs belongs to the page /jobs/{job}.
  const [, before = "", page = "/", after = route] = /^(\/badges)?(.*\})(.*)$/.exec(route) ?? [];
  const pattern = new RegExp(`^${page.replace(/\{\w+\}/g, "[^/]+")}$`);
  // Markdown is published where a page offers to copy it.
  return formatsOf(contract).flatMap((format) =>
    format === "markdown" ? [] : { pattern, before, after: `${after}?format=${format}` },
  );
});

/** The API's addresses that go with a page. Those that name nothing in their path go with the home page. */
export const answersOf = (path: string): string[] =>
  FILES.flatMap(({ pattern, before, after }) =>
    pattern.test(path) ? `/api/v1${before}${path === "/" ? "" : path}${after}` : [],
  );
