import { reportOffThread } from "@/lib/answers/off-thread";
import { asOneAnswer } from "@/lib/base/one-answer";
import { Problem } from "@/lib/base/problem";
import { atMomentOf, readersContext, type Context } from "@/lib/config/context";
import { fieldsOf, parseInput, refuseStrayFields } from "@/lib/contracts/common";
import {
  formatQueryOf,
  ROUTES,
  type BodyOf,
  type Contract,
  type QueryOf,
  type RoutePath,
} from "@/lib/contracts/routes";
import { toCsv } from "@/lib/render/csv";
import { withMoment } from "@/lib/render/markdown/as-of";
import { dataAsMarkdown } from "@/lib/render/markdown/data";
import { withStaticLinks } from "@/lib/render/markdown/static-links";
import { originOf } from "../shell/origin";
import { answerRead } from "./answer-read";
import { errorResponse } from "./problem";

const MAX_CSV_ROWS = 200_000;

type RouteParams = { params: Promise<object> };
/** A request as it crosses to the judging thread. */
type SentRequest = { url: string; asked: [string, string][]; params: object };

/** How a route's answer is written in the other formats that its contract names. */
interface Writers<Path extends RoutePath> {
  /** The rows, where they are not the list's items. */
  csv?(body: BodyOf<Path>): object[];
  /** `base` is where links to our pages start, if that is known. */
  markdown?(
    context: Context,
    body: BodyOf<Path>,
    base: string | undefined,
    query: QueryOf<Path>,
  ): string | Promise<string>;
  svg?(body: BodyOf<Path>, query: QueryOf<Path>): string;
}

/** A handler that parses by the route's contract, calls one report, and checks its answer against the contract too. */
export function readRoute<Path extends RoutePath>(
  path: Path,
  report: (context: Context, query: QueryOf<Path>) => BodyOf<Path> | Promise<BodyOf<Path>>,
  { csv = (body) => (body as { items: object[] }).items, markdown, svg }: Writers<Path> = {},
) {
  const contract: Contract = ROUTES[path];
  const formatQuery = formatQueryOf(contract);
  const inQuery = Object.entries({ ...contract.query.shape, ...formatQuery.shape });
  const taken = Object.fromEntries(inQuery.filter(([key]) => !path.includes(`{${key}}`)));
  markdown ??= (_context, body) => dataAsMarkdown(contract.summary, contract.body.parse(body) as object);

  async function download(context: Context, query: QueryOf<Path>, request: Request): Promise<Response> {
    const { searchParams, pathname } = new URL(request.url);
    const body = await report(context, searchParams.get("limit") ? query : { ...query, limit: MAX_CSV_ROWS });
    if (!searchParams.get("limit") && (body as { nextCursor?: string | null }).nextCursor) {
      throw new Problem(
        "bad-input",
        "from" in contract.query.shape
          ? `The list is over the limit of ${MAX_CSV_ROWS} rows for a CSV file. Narrow it with from and to.`
          : "This is too much for one CSV file. Read it as JSON, and follow its nextCursor.",
      );
    }
    const file = pathname.slice("/api/v1/".length).replace(/[^\w.-]+/g, "-");
    return answerRead(request.headers, toCsv(csv(body)), "text/csv; charset=utf-8", {
      "content-disposition": `attachment; filename="${file.slice(-150)}.csv"`,
    });
  }

  async function answer(readers: Context, request: Request, params: object): Promise<Response> {
    const url = new URL(request.url);
    refuseStrayFields(url.searchParams, taken);
    const fields = { ...fieldsOf(contract.query, url.searchParams), ...params };
    const query = parseInput(contract.query, fields) as QueryOf<Path>;
    const context = atMomentOf(readers, query);
    const { format, links } = parseInput(formatQuery, fieldsOf(formatQuery, url.searchParams));
    if (format === "csv") return download(context, query, request);

    const body = await report(context, query);
    const respond = (text: string, type: string) => answerRead(request.headers, text, type);
    if (format === "svg") return respond(svg!(body, query), "image/svg+xml; charset=utf-8");
    if (format === "json") return respond(JSON.stringify(contract.body.parse(body)), "application/json");
    const base = context.config.publicUrl ?? (links ? originOf(request.headers) : undefined);
    const text = withMoment(context, await markdown!(context, body, base, query), base);
    return respond(`${withStaticLinks(context, text)}\n`, "text/markdown; charset=utf-8");
  }

  const answerSlowly = reportOffThread(path, async (context, { url, asked, params }: SentRequest) => {
    const response = await answer(context, new Request(url, { headers: asked }), params).catch(errorResponse);
    const { status, headers } = response;
    return { body: response.body && (await response.arrayBuffer()), status, headers: [...headers] };
  });

  return async (request: Request, { params }: RouteParams): Promise<Response> => {
    try {
      const [context, inPath] = [readersContext(), { ...(await params) }];
      if (!mayBeSlow(new URL(request.url).searchParams))
        return await asOneAnswer(() => answer(context, request, inPath));
      const { body, ...head } = await answerSlowly(context, {
        url: request.url,
        asked: [...request.headers],
        params: inPath,
      });
      return new Response(body, head);
    } catch (error) {
      return errorResponse(error);
    }
  };
}

/** No answer is stored for the past, and a CSV file has every row. */
const mayBeSlow = (query: URLSearchParams) => query.has("asOf") || query.has("frozen") || query.get("format") === "csv";
