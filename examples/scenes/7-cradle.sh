#!/bin/sh
# Newton's cradle. With gaps the impacts come one by one, and the last ball takes all the speed.
# Touching balls are hit all at once: the first comes back at 3/5, and the rest leave at 2/5.
set -eu
printf '%s\n' x,y,vx -1.5,0,1 0,0,0 1,0,0 2,0,0 3,0,0 >touching.csv
printf '%s\n' x,y,vx -1.5,0,1 0,0,0 1.02,0,0 2.04,0,0 3.06,0,0 >gaps.csv
for row in touching gaps; do
    carom simulate $row.csv --radius 0.5 --restitution 1 --gravity 0 --steps 1500 \
        --trajectory $row.dump "$@"
done
