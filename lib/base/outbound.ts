import type { Dispatcher } from "undici";
import { Problem } from "./problem";

const MAX_REDIRECTS = 5;

let current: { proxies: string; dispatchers: Promise<{ plain: Dispatcher; redirecting: Dispatcher }> } | undefined;

/** As curl reads it: the lower-case name comes first, and the scheme is optional. */
function proxyIn(name: "HTTP_PROXY" | "HTTPS_PROXY"): string {
  const value = (process.env[name.toLowerCase()] || process.env[name])?.trim();
  if (!value) return "";
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  // The value may hold a password, so the message does not repeat it.
  if (!url || !/^(https?|socks5):$/.test(url.protocol))
    throw new Problem("bad-config", `${name} is not a proxy's address. Write it as http://proxy.example.com:3128.`);
  return url.href;
}

/** Node's own `fetch` ignores the proxy variables. undici is loaded on first use, since most commands make no call. */
function dispatchers() {
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  const proxies = `${httpProxy} ${httpsProxy}`;
  if (current?.proxies === proxies) return current.dispatchers;
  const dispatchers = import("undici").then(({ EnvHttpProxyAgent, interceptors }) => {
    // Proxies commonly allow tunnels only to port 443, so plain HTTP is forwarded instead.
    const plain = new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false });
    return { plain, redirecting: plain.compose(interceptors.redirect({ maxRedirections: MAX_REDIRECTS })) };
  });
  current = { proxies, dispatchers };
  return dispatchers;
}

/** `fetch` for every call to another service. It honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export async function outboundFetch(url: string, init: RequestInit = {}): Promise<Response> {
  return fetch(url, { ...init, dispatcher: (await dispatchers()).plain } as RequestInit);
}

/** The same connections, for a caller that needs a body as it was sent. `fetch` would unpack it. */
export const outboundDispatcher = async (): Promise<Dispatcher> => (await dispatchers()).redirecting;

/** A sentence for the end of a message about a server that could not be reached. */
export function proxyAdvice(url: string): string {
  const own = url.startsWith("https:") ? "HTTPS_PROXY" : "HTTP_PROXY";
  const name = ([own, "HTTP_PROXY"] as const).find(proxyIn);
  return name
    ? `Check the proxy ${new URL(proxyIn(name)).host} in ${name}, and NO_PROXY.`
    : `If you are behind a proxy, set ${own}.`;
}
