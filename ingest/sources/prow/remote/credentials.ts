import type { defaultProvider } from "@aws-sdk/credential-provider-node";
import { AwsV4Signer } from "aws4fetch";
import type { GoogleAuth } from "google-auth-library";
import { messageOf, Problem } from "@/lib/base/problem";
import type { Authorize } from "../../remote/http";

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

/** AWS's default credentials, which likewise may come from a metadata server. */
export function awsCredentials(region: string): Authorize {
  let provider: Promise<ReturnType<typeof defaultProvider>> | undefined;
  const cache = new Map<string, ArrayBuffer>();
  return async (url) => {
    provider ??= import("@aws-sdk/credential-provider-node").then(({ defaultProvider }) => defaultProvider());
    const credentials = await (
      await provider
    )().catch((cause: unknown) => {
      const advice = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.";
      const why = messageOf(cause).replace(/\.$/, "");
      throw new Problem("source-refused", `No AWS credentials for a private source: ${why}. ${advice}`, { cause });
    });
    return (await new AwsV4Signer({ ...credentials, url, service: "s3", region, cache }).sign()).headers;
  };
}
