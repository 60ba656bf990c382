#!/bin/sh
# Masses 1 and 2 leave at ((2e + 5)/3, 2) and ((5 - e)/3, 3).
set -eu
for e in 0 0.5 1; do
    carom collide mass=1,radius=0.5,vx=1,vy=2 mass=2,radius=0.5,x=-1,vx=2,vy=3 --restitution $e "$@"
done
