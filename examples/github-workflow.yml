# Copy to .github/workflows/magicpush.yml, and set the repository variable MAGICPUSH_SOURCE
# to anything that pip can install magicpush from: a wheel's URL or path, or git+URL of your copy.
name: magicpush

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write # for the SARIF upload

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-go@v5 # not needed for a wheel
        with:
          go-version: stable
          cache: false
      - name: Install magicpush
        run: pip install "${MAGICPUSH_SOURCE:?set this repository variable}"
        env:
          MAGICPUSH_SOURCE: ${{ vars.MAGICPUSH_SOURCE }}

      # These two steps feed code scanning. Leave them out if you do not use it.
      - name: Write SARIF
        run: magicpush check --format sarif . > magicpush.sarif || test $? -eq 1 # 1 means findings
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: magicpush.sarif

      - name: Annotate the diff, and fail on findings of high impact
        run: magicpush check --format github .
