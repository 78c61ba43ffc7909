import { once } from "node:events";
import { createServer } from "node:http";

/**
 * The two routes behind TestGrid's pages. `dashboards` maps each name to its tabs, and each tab to its query, or to
 * `null` if it has no table yet. `faults({ route, tab })` may give an HTTP status, `silence`, `cut` or `html`.
 */
export async function startTestGrid(dashboards) {
  const state = { requests: [], faults: undefined };

  function answer({ dashboard, route, tab }) {
    const tabs = dashboards[dashboard];
    if (tabs && route === "summary") {
      const summaryOf = (name) => [name, { dashboard_name: dashboard, overall_status: "FLAKY", tests: [] }];
      return Object.fromEntries(Object.keys(tabs).map(summaryOf));
    }
    const query = route === "table" ? tabs?.[tab] : null;
    return query == null ? null : { "test-group-name": tab, query, changelists: [], timestamps: [], tests: [] };
  }

  const server = createServer((incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, "http://127.0.0.1");
    const [, dashboard, route] = pathname.split("/").map(decodeURIComponent);
    const request = { dashboard, route, tab: searchParams.get("tab") };
    state.requests.push(request);
    const fault = state.faults?.(request);
    if (fault === "silence") return;
    if (fault === "html") return response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>");
    if (fault === "cut") return response.writeHead(200).write("{", () => response.destroy());
    const body = fault ? null : answer(request);
    if (!body) return response.writeHead(fault ?? 404, { "content-type": "text/plain" }).end("Nothing here");
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(state, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => (server.close(), server.closeAllConnections()),
  });
}
