#!/bin/sh
# In 3D. A ball launched sliding ends up rolling at 5/7 of its speed, in any direction. One that
# also spins about its direction of travel curves along a parabola, and then rolls straight on.
set -eu
cat >bowling.csv <<END
id,x,y,z,radius,nx,ny,nz,mass,vx,vy,omega_x
lane,0,0,0,0,0,0,1,inf,0,0,0
plain,0,1,0.1,0.1,0,0,0,7,5.6,4.2,0
hook,0,0,0.1,0.1,0,0,0,7,8,0,60
END
carom simulate bowling.csv --friction 0.2 --gravity 10 --steps 2000 --trajectory bowling.dump "$@"
