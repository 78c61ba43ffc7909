import { unescape } from "node:querystring";

export const HIDDEN = "[hidden]";
const SECRET_VARIABLES = [
  "FLAKEPROOF_TOKEN",
  "FLAKEPROOF_WEBHOOK_SECRET",
  "FLAKEPROOF_SLACK_WEBHOOK",
  "GITHUB_TOKEN",
  "GITLAB_TOKEN",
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

/** For our own logs and diagnoses, where hiding too much costs nothing. Text from jobs and users takes `maskSecrets`.
 * Secrets are found by their values, since any library's error may quote one, and by their place in an address. */
export function hideSecrets(text: string): string {
  return ownSecrets()
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
    .replace(USER_IN_URL, HIDDEN)
    .replace(SECRET_IN_QUERY, HIDDEN);
}

function secretsIn(name: string): string[] {
  const value = process.env[name] ?? "";
  // A message may have been put on one line since it quoted a value.
  if (SECRET_VARIABLES.includes(name)) return value.split(/[\r\n]/).flatMap((line) => line.trim() || []);
  const address = value.replace(/^\s*\w+:\/\//, "");
  const passwords = [/^[^:/]*:(.*)@/.exec(address), ...address.matchAll(/password=([^&]*)/g)];
  return passwords.flatMap((found) => found?.[1] || []);
}

/** The names of the variables that hold a secret in this process. */
export const secretVariables = (): string[] =>
  [...SECRET_VARIABLES, ...ADDRESS_VARIABLES].filter((name) => secretsIn(name).length > 0);

/** This process's own secrets, as they are and as an address spells them. The longest is first. */
export function ownSecrets(): string[] {
  const secrets = [...SECRET_VARIABLES, ...ADDRESS_VARIABLES].flatMap(secretsIn);
  const spellings = secrets.flatMap((secret) => [secret, unescape(secret), encodeURIComponent(secret)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}
