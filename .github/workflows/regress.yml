# Fails a pull request that slows a kernel down. See docs/gating.md.
name: Regression gate

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]

# No secrets and no right to write, so a fork's pull request runs as any other does.
permissions:
  contents: read

concurrency:
  group: regress-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      # This is the pull request merged into its base, so the base is its first parent.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Compare with the base
        env:
          ALLOW: ${{ contains(github.event.pull_request.labels.*.name, 'results-change') && 'changed,missing' || '' }}
        run: |
          status=0
          scripts/regress HEAD^1 --markdown gate.md -o gate.json ${ALLOW:+--allow "$ALLOW"} || status=$?
          if [ -f gate.md ]; then
            cat gate.md >>"$GITHUB_STEP_SUMMARY"
          fi
          if [ "$status" -eq 3 ]; then
            echo "::warning title=Regression gate::This runner was too noisy to judge every case."
            status=0
          fi
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate-${{ matrix.runner }}
          path: gate.*
          if-no-files-found: ignore
