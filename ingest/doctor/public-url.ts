import { z } from "zod";
import { outboundFetch, proxyAdvice } from "@/lib/base/outbound";
import { isProblem, messageOf, systemCodeOf } from "@/lib/base/problem";
import type { Config } from "@/lib/config";
import { healthSchema } from "@/lib/contracts/health";
import { failed, ok, warning, type Examination, type Outcome } from "./examination";

const ownApiSchema = z.object({ info: z.object({ title: z.string().regex(/flakeproof/i) }) });
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export async function examinePublicUrl(exam: Examination, { publicUrl, staticSite }: Config): Promise<void> {
  if (!publicUrl)
    return exam.skip(["dashboard"], "It is not set, so comments and messages have no links to the dashboard.");
  await exam.check("dashboard", async () => {
    const start = staticSite ? "Publish the site" : "Start the server";
    exam.ifSilent = `${start}, or correct publicUrl. ${proxyAdvice(publicUrl)}`;
    try {
      return await visit(publicUrl, Boolean(staticSite));
    } catch (error) {
      if (isProblem(error)) throw error;
      return failed(`No answer from ${publicUrl} (${systemCodeOf(error) ?? messageOf(error)}). ${exam.ifSilent}`);
    }
  });
}

async function visit(publicUrl: string, isStatic: boolean): Promise<Outcome> {
  const address = `${publicUrl.replace(/\/+$/, "")}/api/v1/${isStatic ? "openapi.json" : "health"}`;
  const response = await outboundFetch(address);
  const answer: unknown = await response.json().catch(() => null);
  const said = `${address} answers HTTP ${response.status}`;
  if (response.status === 401 || response.status === 403)
    return warning(`${said}. Links work only for those who can sign in, and GitHub cannot show the charts.`);
  if (response.status >= 500) return failed(`${said}. Read the log of the server, and of any proxy in front of it.`);
  const health = healthSchema.pick({ databaseError: true, configError: true }).safeParse(answer).data;
  if (!response.ok || !(isStatic ? ownApiSchema.safeParse(answer).success : health)) {
    const kind = isStatic ? "that the site is published" : "set staticSite if it is a published site";
    return failed(`${said}, but not as flakeproof does. Check publicUrl with its path, and ${kind}.`);
  }
  const trouble = health?.databaseError ?? health?.configError;
  if (trouble) return failed(`The server at ${publicUrl} reports: ${trouble}`);
  const found = `${publicUrl} is a flakeproof ${isStatic ? "site" : "server"}`;
  return LOOPBACK.test(new URL(publicUrl).hostname)
    ? warning(`${found}, but links to it work only on this machine. Set the address that others use.`)
    : ok(`${found}.`);
}
