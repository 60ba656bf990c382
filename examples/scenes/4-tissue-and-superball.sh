#!/bin/sh
# A wet tissue neither bounces nor slips: it rolls off at 2/3 of its speed along the wall, or stops
# dead if it cannot turn.
set -eu
carom collide vx=3,vy=-2 wall --friction inf "$@"
carom collide vx=3,vy=-2,inertia=inf wall --friction inf "$@"

# With backspin of 2.5 v/r, a superball reverses both its spin and its travel at every bounce.
cat >superball.csv <<END
id,x,y,radius,length,mass,inertia,vx,omega
floor,0,0,0,3,inf,inf,0,0
ball,0,1.1,0.1,0,1,0.004,1,25
END
carom simulate superball.csv --friction inf --restitution 1 --tangential-restitution 1 \
    --gravity 10 --steps 3600 --trajectory superball.dump --every 20 "$@"
