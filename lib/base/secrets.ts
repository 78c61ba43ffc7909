import { unescape } from "node:querystring";

const HIDDEN = "[hidden]";
const SECRET_VARIABLES = [
  "FLAKEPROOF_TOKEN",
  "FLAKEPROOF_WEBHOOK_SECRET",
  "FLAKEPROOF_SLACK_WEBHOOK",
  "GITHUB_TOKEN",
  "PGPASSWORD",
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
];
/** Addresses that may hold a password. */
const ADDRESS_VARIABLES = [
  ...["DATABASE_URL", "GITHUB_API_URL", "STORAGE_EMULATOR_HOST", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"],
  ...["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"],
];
const USER_IN_URL = /(?<=:\/\/)[^\s/]+(?=@)/g;
const SECRET_IN_QUERY = /(?<=[?&][\w-]{0,40}(?:password|token|secret|key|signature|sig|credential)=)[^\s&]+/gi;

/** Secrets are found by their values, since any library's error may quote one, and by their place in an address. */
export function hideSecrets(text: string): string {
  return findSecrets()
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(USER_IN_URL, HIDDEN)
    .replace(SECRET_IN_QUERY, HIDDEN);
}

function findSecrets(): string[] {
  const passwords = ADDRESS_VARIABLES.flatMap((name) => {
    const address = (process.env[name] ?? "").replace(/^\s*\w+:\/\//, "");
    return [
      /^[^:/]*:(.*)@/.exec(address)?.[1],
      ...Array.from(address.matchAll(/password=([^&]*)/g), ([, value]) => value),
    ];
  });
  // A message may have been put on one line since it quoted a value.
  const lines = SECRET_VARIABLES.flatMap((name) => process.env[name]?.split(/[\r\n]/).map((line) => line.trim()));
  return [...lines, ...passwords]
    .flatMap((secret) => (secret ? [secret, unescape(secret), encodeURIComponent(secret)] : []))
    .sort((a, b) => b.length - a.length);
}
