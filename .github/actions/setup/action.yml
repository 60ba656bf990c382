name: Set up Carom
description: Builds the command carom from this action's own commit, and puts it on the path.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        source scripts/packages.sh
        install_for_run
        configure "$RUNNER_TEMP/carom" . -Dtests=disabled -Dpeers=disabled
        build "$RUNNER_TEMP/carom" carom
        echo "$RUNNER_TEMP/carom" >>"$GITHUB_PATH"
