name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu ships Chromium only as a snap. The image has npm and apt and nothing else that we need.
    container: node:22-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Let tests clone a checkout that another user owns
        run: git config --global --add safe.directory '*'
      - run: bash .ci/run
