name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 24] # The oldest that works, and the one that the image and the Pages workflow use.
    env:
      FLAKEPROOF_TEST_DATA: ${{ github.workspace }}/../test-data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Fetch the real runs, which are not part of this repository
        if: vars.TEST_DATA_URL
        env:
          ARCHIVE: ${{ vars.TEST_DATA_URL }}
        run: |
          mkdir -p "$FLAKEPROOF_TEST_DATA"
          curl -fsSL "$ARCHIVE" | tar -xz -C "$FLAKEPROOF_TEST_DATA"
      - run: .ci/run ${{ !vars.TEST_DATA_URL && '--without-data' || '' }}
