import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { messageOf, Problem } from "@/lib/base/problem";

const variable = (name: string) => process.env[name]?.trim() || undefined;

export const githubToken = (): string | undefined => variable("GITHUB_TOKEN");

/** An App's own key goes before a token, which CI systems set unasked. */
export const hasAppKey = (): boolean => variable("FLAKEPROOF_GITHUB_APP_KEY_FILE") !== undefined;

export const isSignedIn = (): boolean => hasAppKey() || githubToken() !== undefined;

/** What a refusal tells its reader to check. */
export const nameOfCredentials = (): string =>
  hasAppKey() ? "the App of FLAKEPROOF_GITHUB_APP_ID, with its key and installation" : "GITHUB_TOKEN";

export function readAppCredentials(): { appId: string; installationId: number; privateKey: string } {
  const [appId, installation] = [variable("FLAKEPROOF_GITHUB_APP_ID"), variable("FLAKEPROOF_GITHUB_INSTALLATION_ID")];
  if (!appId || !/^[1-9]\d*$/.test(installation ?? ""))
    throw new Problem(
      "unauthorized",
      "An App's key needs FLAKEPROOF_GITHUB_APP_ID, and a number in FLAKEPROOF_GITHUB_INSTALLATION_ID.",
    );
  try {
    const key = createPrivateKey(readFileSync(/* turbopackIgnore: true */ variable("FLAKEPROOF_GITHUB_APP_KEY_FILE")!));
    if (key.asymmetricKeyType !== "rsa") throw new Error("it is not an RSA key");
    return {
      appId,
      installationId: Number(installation),
      privateKey: String(key.export({ type: "pkcs8", format: "pem" })),
    };
  } catch (cause) {
    // The system's message quotes the path, which may be the key itself, pasted there by mistake.
    const reason = messageOf(cause).split(",")[0];
    throw new Problem(
      "unauthorized",
      `FLAKEPROOF_GITHUB_APP_KEY_FILE must be the path of the App's private key, a .pem file (${reason}).`,
    );
  }
}
