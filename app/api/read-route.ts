import { fieldsOf, parseInput } from "@/lib/contracts/common";
import { formatQuery } from "@/lib/contracts/openapi";
import { ROUTES, type BodyOf, type Contract, type QueryOf, type RoutePath } from "@/lib/contracts/routes";
import { Problem } from "@/lib/domain/problem";
import { toCsv } from "@/lib/reports/csv";
import { errorResponse } from "./problem";

const MAX_CSV_ROWS = 200_000;

type Context = { params: Promise<object> };

/** A handler that parses by the route's contract, calls one report, and checks its answer against the contract too.
 * `rowsOf` gives the CSV's rows, where they are not the list's items. */
export function readRoute<Path extends RoutePath>(
  path: Path,
  report: (query: QueryOf<Path>) => BodyOf<Path> | Promise<BodyOf<Path>>,
  rowsOf = (body: BodyOf<Path>): object[] => (body as { items: object[] }).items,
) {
  const contract: Contract = ROUTES[path];
  return async (request: Request, { params }: Context): Promise<Response> => {
    try {
      const { searchParams, pathname } = new URL(request.url);
      const query = parseInput(contract.query, {
        ...fieldsOf(contract.query, searchParams),
        ...(await params),
      }) as QueryOf<Path>;
      if (parseInput(formatQuery, fieldsOf(formatQuery, searchParams)).format !== "csv")
        return Response.json(contract.body.parse(await report(query)));
      if (!contract.csv) throw new Problem("bad-input", "This route has no CSV form. Leave out format.");

      const body = await report(searchParams.get("limit") ? query : { ...query, limit: MAX_CSV_ROWS });
      if (!searchParams.get("limit") && (body as { nextCursor?: string | null }).nextCursor) {
        throw new Problem(
          "bad-input",
          `The list is over the limit of ${MAX_CSV_ROWS} rows for a CSV file. Narrow it with from and to.`,
        );
      }
      const file = pathname
        .slice("/api/v1/".length)
        .replace(/[^\w.-]+/g, "-")
        .slice(-150);
      return new Response(toCsv(rowsOf(body)), {
        headers: {
          "content-type": "text/csv; charset=utf-8",
          "content-disposition": `attachment; filename="${file}.csv"`,
        },
      });
    } catch (error) {
      return errorResponse(error);
    }
  };
}
