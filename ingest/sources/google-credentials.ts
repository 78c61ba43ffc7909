import { messageOf, Problem } from "@/lib/base/problem";

const READ_ONLY = "https://www.googleapis.com/auth/devstorage.read_only";

/** Google's default credentials. Only for sources that ask: looking for them can reach a cloud's metadata server. */
export async function googleCredentials(): Promise<() => Promise<Headers>> {
  const { GoogleAuth } = await import("google-auth-library");
  const auth = new GoogleAuth({ scopes: READ_ONLY });
  return () =>
    auth.getRequestHeaders().catch((cause: unknown) => {
      const advice = 'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS.';
      throw new Problem("source-refused", `No Google credentials for a private source: ${messageOf(cause)} ${advice}`, {
        cause,
      });
    });
}
