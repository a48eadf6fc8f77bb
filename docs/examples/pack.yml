# For a plugin's repository: save it as .github/workflows/pack.yml. See docs/packing.md in ceconv.
name: Packages

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Pin a release. Another version of ceconv may pack differently, and Codex users then review your hooks again.
  CECONV_VERSION: 1.0.0
  CECONV_REPOSITORY: ceconv/ceconv

jobs:
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5

      - name: Get ceconv and the hook runtime for every platform
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir "$RUNNER_TEMP/ceconv" && cd "$RUNNER_TEMP/ceconv"
          gh release download "v$CECONV_VERSION" --repo "$CECONV_REPOSITORY" --pattern '*_linux_amd64.tar.gz' --pattern '*_runtime.tar.gz'
          for archive in *.tar.gz; do tar -xzf "$archive"; done
          echo "$PWD" >>"$GITHUB_PATH"

      - name: Validate the plugin
        run: ceconv validate . --format github

      - name: Pack it afresh
        run: ceconv pack . --to opencode,codex,pi -o "$RUNNER_TEMP/package"

      - name: Check that the committed package is up to date
        run: ceconv pack . --check
