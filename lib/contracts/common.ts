import { z } from "zod";
import { distinct, groupBy } from "@/lib/base/collections";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { shorten } from "@/lib/base/text";
import { parseTime, TIME_HINT } from "@/lib/base/time";

export const MAX_PAGE = 1000;

export const time = z.iso.datetime();
export const count = z.int().min(0);
export const name = z
  .string("is missing")
  .min(1, "is empty")
  .max(600, "is too long")
  .regex(/^\P{Cc}*$/u, "holds a control character");

/** A page whose query has this field also takes part of a name there: see app/shell/page-of.tsx. */
export const jobFilter = name.optional().meta({ description: "A name or a glob." });

export const groupQuery = { group: name.optional().meta({ description: "One of the config's groups of jobs." }) };

export function timeInput(edge: "start" | "end") {
  return z
    .string("is missing")
    .transform((text, context) => {
      // An offset's + becomes a space when it is typed into a URL as it is.
      const parsed = parseTime(text.replace(/(T[\d:.]+) (\d\d(:?\d\d)?)$/, "$1+$2"), edge);
      if (parsed === null) context.addIssue(`"${shorten(text, 40)}" is not a time: ${TIME_HINT}`);
      return parsed ?? z.NEVER;
    })
    .meta({ description: `ISO 8601, UTC unless it names an offset. A date alone stands for its ${edge}.` });
}

export const wholeNumber = (min: number, max: number) =>
  z.coerce
    .number("is not a number")
    .int("is not a whole number")
    .min(min, `is below ${min}`)
    .max(max, `is over the limit of ${max}`);

export const rangeQuery = { from: timeInput("start").optional(), to: timeInput("end").optional() };
export const asOfQuery = {
  asOf: timeInput("end").optional().meta({ description: "Keeps only runs that had finished by then." }),
};
export const pageQuery = {
  limit: wholeNumber(1, MAX_PAGE).default(100),
  cursor: z.string().max(500).optional().meta({ description: "The last page's nextCursor." }),
};

export interface Range {
  from?: number;
  to?: number;
  asOf?: number;
}
export interface Paging {
  limit: number;
  cursor?: string;
}
export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}
export type CrossJobPage<Item> = Page<Item> & { complete: boolean };

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

export const complete = z.boolean().meta({
  description: "false while runs are still being stored or regrouped, so that the counts may be short. Ask again soon.",
});
export const crossJobPageOf = <Item extends z.ZodType>(item: Item) => pageOf(item).extend({ complete });

export const rateSchema = z.object({
  passed: count,
  failed: count,
  rate: z.number().nullable().meta({ description: "passed / (passed + failed); null if nothing ran." }),
  interval: z.tuple([z.number(), z.number()]).nullable().meta({ description: "95% Wilson interval." }),
});

export const sideSchema = z
  .object({
    from: time.nullable(),
    to: time.nullable(),
    ...rateSchema.shape,
    excluded: z.object({ aborted: count, error: count, running: count, lost: count }),
  })
  .meta({ id: "Side" });

export const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string(), code: z.string() })
  .meta({ id: "Problem", description: "RFC 9457" });

export type Rate = z.infer<typeof rateSchema>;
export type Side = z.infer<typeof sideSchema>;

/** Reads what a user typed, or names each wrong field in one error. An empty field counts as left out. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  fields: object,
  nameOf = (key: string) => key,
): z.output<Schema> {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== "")));
  if (!parsed.success) {
    throw new Problem(
      "bad-input",
      parsed.error.issues.map((issue) => `${nameOf(String(issue.path[0]))} ${complaintOf(issue)}.`).join(" "),
    );
  }
  const { from = 0, to = Infinity } = parsed.data as Range;
  if (from > to) throw new Problem("bad-input", `${nameOf("from")} is later than ${nameOf("to")}. Swap them.`);
  return parsed.data;
}

const complaintOf = (issue: z.core.$ZodIssue) =>
  issue.code === "invalid_value" ? `must be one of ${issue.values.join(", ")}` : issue.message;

const isList = (field: z.core.$ZodType): boolean =>
  field instanceof z.ZodPipe
    ? isList(field.in)
    : field instanceof z.ZodDefault || field instanceof z.ZodOptional
      ? isList(field.unwrap())
      : field instanceof z.ZodArray;

/** These filter nothing: the version in an image's address, and what other sites add to a link. */
const NO_FILTER = /^(v|_|_rsc|utm_\w+|fbclid|gclid)$/;

/** The names in a query string that a route or a page would ignore. */
export const findUnknownFields = (entries: Iterable<readonly [string, string]>, shape: z.ZodRawShape): string[] =>
  distinct([...entries].map(([key]) => key)).filter((key) => !Object.hasOwn(shape, key) && !NO_FILTER.test(key));

/** An answer that ignored a filter would pass for the filtered one. */
export function refuseStrayFields(query: URLSearchParams, shape: z.ZodRawShape): void {
  const [unknown] = findUnknownFields(query, shape);
  if (unknown !== undefined) {
    const names = Object.keys(shape);
    const problem = `"${shorten(unknown, 40)}" is not a parameter here.${didYouMean(unknown, names)}`;
    throw new Problem("bad-input", `${problem} It takes ${names.join(", ")}.`);
  }
  for (const [key, field] of Object.entries(shape))
    if (!isList(field) && distinct(query.getAll(key)).length > 1)
      throw new Problem("bad-input", `${key} is given several times, and takes one value.`);
}

/** A form's or a query string's fields as a schema wants them: a list where it takes one, else the last value. */
export function fieldsOf(
  { shape }: z.ZodObject,
  entries: Iterable<readonly [string, unknown]>,
): Record<string, unknown> {
  const known = [...groupBy(entries, ([key]) => key)].filter(([key]) => Object.hasOwn(shape, key));
  return Object.fromEntries(
    known.map(([key, pairs]) => [key, isList(shape[key]) ? pairs.map(([, value]) => value) : pairs.at(-1)![1]]),
  );
}
