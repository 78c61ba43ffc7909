import { STAMP_FILE } from "@/ingest/state/deploy";
import type { Install } from "./install";

export const WORKFLOW_FILE = ".github/workflows/flakeproof.yaml";
export const SCHEDULE_MINUTES = 30;

/** The newest Node.js with long-term support. */
const NODE_VERSION = 24;

/** A JSON string is a YAML string too, whatever it holds. */
const quoted = JSON.stringify;

/** `config` is the config's path from the repository's root. */
export const workflowText = ({ install, config }: { install: Install; config: string }): string => `\
# Keeps the flakeproof dashboard up to date on GitHub Pages.
name: flakeproof

on:
  schedule:
    - cron: "17,47 * * * *" # GitHub drops the most runs on the hour.
  workflow_dispatch:
    inputs:
      afresh:
        description: "afresh: if the saved database is gone, start again from nothing"
        type: boolean
        default: false

permissions: {}

concurrency:
  group: flakeproof
  cancel-in-progress: false

jobs:
  dashboard:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      actions: read # These three let a sync read this repository's own runs and issues.
      checks: read
      issues: read
      pull-requests: write # For comments, if the config lists this repository under "comments".
      contents: write # The database is kept in a draft release, and each deployment needs a commit.
      pages: write
      id-token: write # Pages asks the deployment to prove where it comes from.
    environment:
      name: github-pages
      url: \${{ steps.pages.outputs.base_url }}
    env:
      FLAKEPROOF_CONFIG: ${quoted(config)}
      STAMP: \${{ github.run_id }}.\${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${NODE_VERSION}
          package-manager-cache: false
      - uses: actions/configure-pages@v6
        id: pages
      - name: Install flakeproof
        env:
${Object.entries(install.env)
  .map(([name, value]) => `          ${name}: ${quoted(value)}`)
  .join("\n")}
        run: |
${install.lines.map((line) => `          ${line}`).join("\n")}
      - name: Restore the database
        id: restore
        env:
          GITHUB_TOKEN: \${{ github.token }}
          SITE_URL: \${{ steps.pages.outputs.base_url }}
          AFRESH: \${{ inputs.afresh || '' }}
        run: flakeproof state restore --url "$SITE_URL" \${AFRESH:+--afresh}
      - name: Sync, notify and comment
        id: sync
        continue-on-error: true # What is stored is still published and saved. The last step then fails the run.
        timeout-minutes: 30
        env:
          GITHUB_TOKEN: \${{ secrets.FLAKEPROOF_GITHUB_TOKEN || github.token }}
          GITLAB_TOKEN: \${{ secrets.GITLAB_TOKEN }}
          GITLAB_HOST: \${{ vars.GITLAB_HOST }}
          FLAKEPROOF_SLACK_WEBHOOK: \${{ secrets.FLAKEPROOF_SLACK_WEBHOOK }}
        run: flakeproof sync --time-limit 15m --allow-pause
      - name: Write the site
        timeout-minutes: 20
        env:
          SITE_URL: \${{ steps.pages.outputs.base_url }}
        run: |
          flakeproof publish "$RUNNER_TEMP/site" --url "$SITE_URL"
          echo "$STAMP" > "$RUNNER_TEMP/site/${STAMP_FILE}"
      - uses: actions/upload-pages-artifact@v5
        id: upload
        with:
          path: \${{ runner.temp }}/site
      # actions/deploy-pages would name the same commit every time, and Pages may ignore a commit that it has seen.
      - name: Deploy the site, and read it back
        timeout-minutes: 30
        env:
          GITHUB_TOKEN: \${{ github.token }}
          ARTIFACT: \${{ steps.upload.outputs.artifact_id }}
        run: flakeproof deploy --artifact "$ARTIFACT" --stamp "$STAMP"
      - name: Save the database
        if: always() && steps.restore.outcome == 'success'
        env:
          GITHUB_TOKEN: \${{ github.token }}
        run: flakeproof state save
      - name: Fail if the sync did
        if: always() && steps.sync.outcome == 'failure'
        run: |
          echo "::error::The sync failed, so the dashboard lacks runs. The step 'Sync, notify and comment' says why."
          exit 1
`;
