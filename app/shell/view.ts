import type { Query } from "@/lib/contracts/links";

/** The address of the page that is showing, from which its links are made. */
export interface View {
  /** The query string's fields, as typed, but for part of a job's name, which has become the glob that the API takes. */
  fields: Record<string, string | undefined>;
  typedJob?: string;
  /** This view with some fields changed. It starts on its list's first page again. */
  href(changes?: Query, section?: string): string;
}
