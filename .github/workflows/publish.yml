name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag matches the version
        run: |
          version=$(jq -r .version deno.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "Cannot publish $GITHUB_REF_NAME: deno.json has version $version. Tag it v$version." >&2
            exit 1
          fi

  test:
    needs: version
    uses: ./.github/workflows/ci.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # JSR takes this in place of a secret, once the package is linked to the repository.
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno publish
