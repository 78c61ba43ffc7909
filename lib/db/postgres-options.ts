import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";

export const CONNECT_TIMEOUT = 15 * SECOND;

/** `no-verify` is the driver's own. */
const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"];
/** Where libpq looks, in ~/.postgresql, for a file that is not named. */
const FILES = { sslrootcert: "root.crt", sslcrl: "root.crl", sslcert: "postgresql.crt", sslkey: "postgresql.key" };
const SETTINGS = ["ssl", "sslmode", "sslpassword", "sslnegotiation", ...Object.keys(FILES)];
/** What the driver's `ssl` parameter has always meant. */
const MODE_OF_SSL: Record<string, string> = { 0: "disable", false: "disable", "no-verify": "no-verify" };
const NO_TLS = /does not support SSL/;
const NO_HBA_ENTRY = "28000";

// On the global object, because the server's bundles each hold their own copy of this module.
const usesTls = ((globalThis as { flakeproofTls?: Map<string, boolean> }).flakeproofTls ??= new Map<string, boolean>());

/** The driver's options for a URL, with libpq's meaning of `sslmode`. By itself the driver checks every certificate
 * against the public CAs, and never tries a second way. Where the mode allows two, the first call finds which works. */
export async function postgresOptions(url: string, connectionTimeoutMillis = CONNECT_TIMEOUT): Promise<ClientConfig> {
  const { ways, ...rest } = readTls(url);
  const choices = ways.map((ssl) => ({ ...rest, ssl, connectionTimeoutMillis }));
  if (choices.length === 1) return choices[0]!;
  if (!usesTls.has(url)) usesTls.set(url, Boolean((await firstThatConnects(choices)).ssl));
  return choices.find(({ ssl }) => Boolean(ssl) === usesTls.get(url))!;
}

async function firstThatConnects(choices: readonly ClientConfig[]): Promise<ClientConfig> {
  const { default: pg } = await import("pg");
  const refusals: unknown[] = [];
  for (const choice of choices) {
    const client = new pg.Client(choice).on("error", () => {});
    try {
      await client.connect();
      return choice;
    } catch (error) {
      // A server that is away or starting says nothing about TLS, and must not leave a process without it for good.
      if (!mayBeOfTls(error)) throw error;
      refusals.push(error);
    } finally {
      await client.end();
    }
  }
  const isTelling = (error: unknown) => !NO_TLS.test(messageOf(error)) && systemCodeOf(error) !== NO_HBA_ENTRY;
  throw refusals.find(isTelling) ?? refusals.at(-1);
}

const isCertificateFault = (error: unknown) =>
  /CERT|CRL|UNABLE_TO_|^ERR_(SSL|TLS|OSSL)/.test(systemCodeOf(error) ?? "");

/** A refused login counts too, since a server's rules may take a user only with TLS, or only without. */
const mayBeOfTls = (error: unknown) =>
  NO_TLS.test(messageOf(error)) ||
  /establishing an SSL connection|before secure TLS connection/.test(messageOf(error)) ||
  /^(28|EPROTO$)/.test(systemCodeOf(error) ?? "") ||
  isCertificateFault(error);

/** To follow the driver's own words, if they are about TLS. */
export function tlsAdvice(error: unknown): string {
  if (NO_TLS.test(messageOf(error))) return " Switch TLS on in the server, or set sslmode=prefer in DATABASE_URL.";
  if (systemCodeOf(error) === "ERR_TLS_CERT_ALTNAME_INVALID")
    return " Use a host name that the server's certificate has, or set sslmode=verify-ca in DATABASE_URL.";
  if (isCertificateFault(error))
    return " Check the certificates. sslrootcert=FILE in DATABASE_URL names the server's CA.";
  return /no encryption|SSL off/.test(messageOf(error)) ? " If the server wants TLS, set sslmode=require." : "";
}

/** The URL without its TLS settings, which the driver would put before any option, and the ways to try in order. */
function readTls(url: string) {
  const [base = "", query = ""] = url.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const setting = (name: string) => given.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const kept = query.split("&").filter((pair) => pair && !SETTINGS.includes(pair.split("=")[0]!));
  const connectionString = kept.length > 0 ? `${base}?${kept.join("&")}` : base;
  const host = given.get("host") || /^[^/]*\/\/(?:[^/]*@)?([^/:]*)/.exec(base)?.[1] || process.env.PGHOST || "";
  const isSystem = setting("sslrootcert") === "system";
  // A URL that asks for TLS in some other way than by sslmode is never sent in the clear.
  const asksForTls = Object.keys(FILES).some((name) => given.has(name)) || setting("sslnegotiation") === "direct";
  const mode =
    given.get("sslmode") ||
    (asksForTls && "verify-full") ||
    (given.get("ssl") && (MODE_OF_SSL[given.get("ssl")!] ?? "verify-full")) ||
    setting("sslmode") ||
    (isSystem ? "verify-full" : "prefer");
  if (!MODES.includes(mode))
    throw new Problem("bad-config", `The database's sslmode must be one of ${MODES.slice(0, -1).join(", ")}.`);
  if (mode === "disable" || /^(\/|%2f)/i.test(host)) return { connectionString, ways: [false] };
  if (isSystem && mode !== "verify-full")
    throw new Problem("bad-config", "sslrootcert=system needs sslmode=verify-full: anyone can get such a certificate.");

  const read = (name: keyof typeof FILES) => readSetFile(name, setting(name));
  const ca = isSystem || mode === "no-verify" ? undefined : read("sslrootcert");
  const cert = read("sslcert");
  const tls: ConnectionOptions = {
    ca,
    cert,
    key: cert && read("sslkey"),
    crl: ca && read("sslcrl"),
    passphrase: given.get("sslpassword") ?? undefined,
    rejectUnauthorized: ca !== undefined || mode.startsWith("verify-"),
    // A public CA vouches for nothing but the name, so that is only ever left unchecked with a CA of one's own.
    ...(ca && mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  const ways = mode === "prefer" ? [tls, false] : mode === "allow" ? [false, tls] : [tls];
  return { connectionString, ways, sslnegotiation: setting("sslnegotiation") as ClientConfig["sslnegotiation"] };
}

function readSetFile(name: keyof typeof FILES, named: string | undefined): string | undefined {
  const file = named ?? path.join(/* turbopackIgnore: true */ homedir(), ".postgresql", FILES[name]);
  if (!named && !existsSync(/* turbopackIgnore: true */ file)) return undefined;
  try {
    return readFileSync(/* turbopackIgnore: true */ file, "utf8");
  } catch (error) {
    // The value is not repeated, since it may be the key itself.
    const why = systemCodeOf(error);
    throw new Problem("bad-config", `The database's ${name} must be the path of a file that can be read (${why}).`);
  }
}
