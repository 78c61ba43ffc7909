const TOKEN = `-H "Authorization: Bearer $FLAKEPROOF_TOKEN"`;

const lines = (...parts: string[]) => parts.join(" \\\n  ");

/** A call to paste for each write route, by its operation's ID. `api` is the address of /api/v1. The names in them are
 * made up, so that pasting one as it is changes no real job or change. */
export const writeCalls = (api: string): Record<string, string> => ({
  postRuns: lines(`curl -fsS '${api}/runs' ${TOKEN}`, "-F job=example -F build=1 -F result=failed -F file=@junit.xml"),
  postChanges: lines(
    `curl -fsS '${api}/changes' ${TOKEN}`,
    `-H 'Content-Type: application/json'`,
    `-d '{"id": "example", "mergedAt": "2026-01-01T00:00:00Z", "jobs": ["example"]}'`,
  ),
  deleteChangesId: `curl -fsS -X DELETE '${api}/changes/example' ${TOKEN}`,
  postWebhook: [
    `signature=$(printf '{}' | openssl dgst -sha256 -hmac "$FLAKEPROOF_WEBHOOK_SECRET" | sed 's/.* //')`,
    lines(
      `curl -fsS '${api}/webhook' -H 'X-GitHub-Event: ping'`,
      `-H "X-Hub-Signature-256: sha256=$signature" -H 'Content-Type: application/json' -d '{}'`,
    ),
  ].join("\n"),
});
