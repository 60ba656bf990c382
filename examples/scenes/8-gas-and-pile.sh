#!/bin/sh
set -eu

# box COLUMNS ROWS SPACING: four walls around a grid of discs, with radii from 0.4 to 0.5.
box() {
    LC_ALL=C awk -v columns="$1" -v rows="$2" -v spacing="$3" 'BEGIN {
        width = columns * spacing; height = rows * spacing; upright = "1.5707963267948966"
        print "x y radius length angle mass"
        print width / 2, -0.5, 0.5, width + 1, 0, "inf"
        print width / 2, height + 0.5, 0.5, width + 1, 0, "inf"
        print -0.5, height / 2, 0.5, height + 1, upright, "inf"
        print width + 0.5, height / 2, 0.5, height + 1, upright, "inf"
        for (k = 0; k < columns * rows; k++) {
            seed = (seed * 75 + 74) % 65537; radius = 0.4 + 0.1 * seed / 65537
            x = (k % columns + 0.5) * spacing; y = (int(k / columns) + 0.5) * spacing
            print x, y, radius, 0, 0, 4 * radius * radius
        }
    }'
}

# An elastic gas keeps its energy.
box 15 15 2 >gas.csv
carom simulate gas.csv --shake 1 --restitution 1 --gravity 0 --dt 0.01 --steps 10000 \
    --energy gas-energy.csv -o gas "$@"

# 10,000 discs settle and stay still. `carom run pile` then times the solver on them.
box "${PILE_COLUMNS:-500}" 20 1.02 >pile.csv
carom simulate pile.csv --shake 1 --friction 0.5 --gravity 10 --dt 0.02 --steps 400 --sweeps 48 \
    --energy pile-energy.csv --trajectory pile.dump --every 100 -o pile "$@"
