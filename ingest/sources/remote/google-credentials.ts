import type { GoogleAuth } from "google-auth-library";
import { messageOf, Problem } from "@/lib/base/problem";
import type { Authorize } from "./http";

const READ_ONLY = "https://www.googleapis.com/auth/devstorage.read_only";

/** Google's default credentials. Only for sources that ask: looking for them can reach a cloud's metadata server. */
export function googleCredentials(): Authorize {
  let auth: Promise<GoogleAuth> | undefined;
  return async () => {
    auth ??= import("google-auth-library").then(({ GoogleAuth }) => new GoogleAuth({ scopes: READ_ONLY }));
    return (await auth).getRequestHeaders().catch((cause: unknown) => {
      const advice = 'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS.';
      throw new Problem("source-refused", `No Google credentials for a private source: ${messageOf(cause)} ${advice}`, {
        cause,
      });
    });
  };
}
