import type { Metadata } from "next";
import type { ReactNode } from "react";
import type { z } from "zod";
import { asOneAnswer } from "@/lib/base/one-answer";
import { isProblem } from "@/lib/base/problem";
import { shorten } from "@/lib/base/text";
import { atMomentOf, readersContext, type Context } from "@/lib/config/context";
import { fieldsOf, findUnknownFields, jobFilter, parseInput } from "@/lib/contracts/common";
import { withQuery, type Query } from "@/lib/contracts/links";
import { resolveJobFilter } from "@/lib/reports/job/job-filter";
import { PlainLink } from "../components/link";
import { LinksAsOf } from "./as-of";
import { showMissing } from "./missing";
import { FILTERS, NoMatch } from "./no-match";
import type { View } from "./view";

type Fields = Record<string, string | string[] | undefined>;

export interface PageProps {
  params: Promise<Record<string, string>>;
  searchParams: Promise<Fields>;
}

/** Unlike route handlers and metadata, pages get their path's parameters still encoded. */
async function pathFields({ params }: PageProps): Promise<Record<string, string>> {
  return Object.fromEntries(Object.entries(await params).map(([key, value]) => [key, decodeURIComponent(value)]));
}

export const titled =
  (titleOf: (fields: Record<string, string>) => string) =>
  async (props: PageProps): Promise<Metadata> => ({ title: titleOf(await props.params) });

/** A page whose whole state is in its URL, read by one schema. A mistake in the URL or the config is shown in place. */
export function pageOf<Schema extends z.ZodObject>(
  schema: Schema,
  render: (context: Context, query: z.output<Schema>, view: View) => ReactNode | Promise<ReactNode>,
) {
  return async function Page(props: PageProps) {
    const entries = Object.entries(await props.searchParams).flatMap(([key, values]) =>
      [values ?? []].flat().map((value) => [key, value] as const),
    );
    const typed = fieldsOf(schema, entries) as Query;
    const inPath = await pathFields(props);
    const readers = readersContext();
    const hasJobFilter = schema.shape.job === jobFilter;
    const view: View = {
      fields: Object.fromEntries(entries.filter(([key]) => Object.hasOwn(schema.shape, key))),
      href: (changes, section) =>
        (withQuery("", { ...typed, cursor: null, ...changes }) || "?") + (section ? `#${section}` : ""),
    };

    async function show(fields: Query) {
      const query = parseInput(schema, { ...fields, ...inPath });
      const context = atMomentOf(readers, query);
      if (!hasJobFilter || !fields.job) return await render(context, query, view);
      const job = await resolveJobFilter(context, String(fields.job));
      return await render(
        context,
        { ...query, job },
        { ...view, fields: { ...view.fields, job }, typedJob: view.fields.job },
      );
    }

    try {
      // A link from long ago still opens its page.
      const unknown = findUnknownFields(entries, schema.shape).map((key) => `"${shorten(key, 40)}"`);
      const shown = await asOneAnswer(() => show(typed));
      const page = view.fields.asOf ? <LinksAsOf asOf={view.fields.asOf}>{shown}</LinksAsOf> : shown;
      if (unknown.length === 0) return page;
      return (
        <>
          <p className="prose small flaky" role="note">
            This page cannot be narrowed by {unknown.slice(0, 5).join(" or ")}, so that part of the link is left out.
            {unknown.includes('"asOf"') && " It shows things as they are now."}
          </p>
          {page}
        </>
      );
    } catch (error) {
      if (!isProblem(error)) throw error;
      const filters = FILTERS.filter((name) => typed[name] && (name !== "job" || hasJobFilter));
      // The filters are to blame if the page can be shown without them.
      const unfiltered = Object.fromEntries(Object.entries(typed).filter(([name]) => !filters.includes(name)));
      if (filters.length > 0 && "from" in schema.shape && (await show(unfiltered).catch(() => null)))
        return <NoMatch view={view} hasJob={hasJobFilter} message={error.message} />;
      if (error.code === "not-found") return showMissing(readers, error.message, inPath);
      return <ProblemPanel isInLink={error.code === "bad-input"} message={error.message} />;
    }
  };
}

function ProblemPanel({ isInLink, message }: { isInLink: boolean; message: string }) {
  return (
    <section className="stack prose" data-problem={isInLink ? "link" : "server"}>
      <h1>{isInLink ? "This link has a mistake in it" : "This page cannot be shown"}</h1>
      <pre role="alert">{message}</pre>
      {isInLink && <PlainLink href="?">Show the page without these settings</PlainLink>}
    </section>
  );
}
