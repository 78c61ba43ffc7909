import type { ClientConfig } from "pg";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";

export const CONNECT_TIMEOUT = 15 * SECOND;

/** A loopback address, or a socket's folder. */
const LOCAL_HOST = /^(localhost|127(\.\d+){3}|::1|\/.*)$/i;
const FILES = ["sslrootcert", "sslcert", "sslkey"];

/** The driver's options for a URL. The driver reads the TLS settings; we only choose a mode where the URL has none,
 * because the driver would then send plain text to any host. */
export async function postgresOptions(url: string, connectionTimeoutMillis = CONNECT_TIMEOUT): Promise<ClientConfig> {
  const { default: pg } = await import(/* turbopackIgnore: true */ "pg");
  const [base = "", search = ""] = url.split(/\?(.*)/s);
  const query = new URLSearchParams(search);
  try {
    const host = query.getAll("host").at(-1) || new pg.Client({ connectionString: base }).host;
    if (!query.get("sslmode")) query.set("sslmode", defaultMode(query, host));
    for (const name of query.get("sslmode") === "disable" ? [] : FILES) {
      const file = process.env[`PG${name.toUpperCase()}`];
      if (file && !query.get(name)) query.set(name, file);
    }
    query.set("uselibpqcompat", "true");
    // The driver reads its files and checks the settings when a client is made.
    const options = { connectionString: `${base}?${query}`, connectionTimeoutMillis };
    new pg.Client(options);
    return options;
  } catch (cause) {
    // A path is not repeated, since someone may have put the key itself in its place.
    const why = systemCodeOf(cause) ?? messageOf(cause);
    const advice = `Each of ${FILES.join(", ")} must be the path of a file that can be read.`;
    throw new Problem("bad-config", `The settings in DATABASE_URL cannot be used (${why}). ${advice}`);
  }
}

function defaultMode(query: URLSearchParams, host: string): string {
  if (["0", "false"].includes(query.get("ssl") ?? "") || host.startsWith("/")) return "disable";
  if (["ssl", "sslnegotiation", ...FILES].some((name) => query.get(name))) return "verify-full";
  const { PGSSLMODE: mode = "" } = process.env;
  if (/^(require|verify-)/.test(mode)) return mode;
  return LOCAL_HOST.test(host) ? "disable" : "require";
}

/** To follow the driver's own words, if they are about TLS. */
export function tlsAdvice(error: unknown): string {
  if (/does not support SSL/.test(messageOf(error)))
    return " Switch TLS on in the server, or set sslmode=disable in DATABASE_URL if the network is private.";
  if (systemCodeOf(error) === "ERR_TLS_CERT_ALTNAME_INVALID")
    return " Use a host name that the server's certificate has, or set sslmode=verify-ca in DATABASE_URL.";
  if (/CERT|CRL|UNABLE_TO_|^ERR_(SSL|TLS|OSSL)/.test(systemCodeOf(error) ?? ""))
    return " Check the certificates. sslrootcert=FILE in DATABASE_URL names the server's CA.";
  return /no encryption|SSL off/.test(messageOf(error)) ? " If the server wants TLS, set sslmode=require." : "";
}
