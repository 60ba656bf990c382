# Times each push to main, keeps the result on the branch `results`, and draws the history.
name: Benchmark history

on:
  push:
    branches: [main]

permissions:
  contents: write

concurrency: history

jobs:
  record:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      # The whole history, so that the commit's number is right.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0

      - uses: OWNER/carom/.github/actions/setup@COMMIT

      - name: Record
        run: |
          results=$RUNNER_TEMP/results
          file=$results/$GITHUB_SHA-$GITHUB_RUN_ATTEMPT.json
          git worktree add "$results" results
          ci/record "$file"
          carom report "$file" --summary summary.json
          git -C "$results" add .
          git -C "$results" -c user.name=benchmarks -c user.email=benchmarks@example.invalid \
            commit --quiet -m "Record $GITHUB_SHA"
          git -C "$results" push origin results

      - name: Draw
        run: carom report "$RUNNER_TEMP/results" -o history.html

      - uses: actions/upload-artifact@v4
        with:
          name: history
          path: history.html
