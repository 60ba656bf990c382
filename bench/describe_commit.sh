#!/bin/sh
# Prints the commit's name, its date, and the count of commits that lead to it. A shallow clone
# cannot know the count.
set -e
name=$(git describe --always --dirty)
date=$(git log -1 --no-show-signature --format=%cI)
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    echo "$name $date"
else
    echo "$name $date $(git rev-list --count HEAD)"
fi
