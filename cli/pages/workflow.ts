export const WORKFLOW_FILE = ".github/workflows/flakeproof.yaml";
export const SCHEDULE_MINUTES = 30;

/** A JSON string is a YAML string too, whatever it holds. */
const quoted = JSON.stringify;

/** `install` is what npm installs, and `config` is the config's path from the repository's root. */
export const workflowText = ({ install, config }: { install: string; config: string }): string => `\
# Keeps the flakeproof dashboard up to date on GitHub Pages.
name: flakeproof

on:
  schedule:
    - cron: "17,47 * * * *" # GitHub drops the most runs on the hour.
  workflow_dispatch:

permissions: {}

concurrency:
  group: flakeproof
  cancel-in-progress: false

jobs:
  dashboard:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write # The database is kept in a draft release.
      pages: write
      id-token: write # Pages asks the deployment to prove where it comes from.
    environment:
      name: github-pages
      url: \${{ steps.deploy.outputs.page_url }}
    env:
      FLAKEPROOF_CONFIG: ${quoted(config)}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${parseInt(process.versions.node)}
          package-manager-cache: false
      - uses: actions/configure-pages@v6
        id: pages
      - name: Install flakeproof
        env:
          PACKAGE: ${quoted(install)}
        run: |
          npm install --prefix "$RUNNER_TEMP/flakeproof" --no-audit --no-fund -- "$PACKAGE"
          echo "$RUNNER_TEMP/flakeproof/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Restore the database
        id: restore
        env:
          GITHUB_TOKEN: \${{ github.token }}
        run: flakeproof state restore
      - name: Sync, notify and comment
        continue-on-error: true # What is stored is still published and saved, and the site says what is missing.
        timeout-minutes: 30
        env:
          GITHUB_TOKEN: \${{ secrets.FLAKEPROOF_GITHUB_TOKEN || github.token }}
          FLAKEPROOF_SLACK_WEBHOOK: \${{ secrets.FLAKEPROOF_SLACK_WEBHOOK }}
        run: flakeproof sync --time-limit 15m
      - name: Write the site
        timeout-minutes: 20
        env:
          SITE_URL: \${{ steps.pages.outputs.base_url }}
        run: flakeproof publish "$RUNNER_TEMP/site" --url "$SITE_URL"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: \${{ runner.temp }}/site
      - uses: actions/deploy-pages@v5
        id: deploy
      - name: Save the database
        if: always() && steps.restore.outcome == 'success'
        env:
          GITHUB_TOKEN: \${{ github.token }}
        run: flakeproof state save
`;
