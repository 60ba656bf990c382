#!/bin/sh
# A disc launched sliding ends up rolling at 2/3 of its speed. On an incline it rolls if the slope
# is below 3 mu, here 0.6, and slips if it is above. These slopes are 5/12 and 3/4.
set -eu
cat >rolling.csv <<END
id,x,y,radius,length,angle,mass,vx
level,4,0,0,12,0,inf,0
launched,0,0.5,0.5,0,0,1,3
gentle,4.8,8,0,13,-0.3947911197,inf,0
roller,0.1923076923,10.4615384615,0.5,0,0,1,0
steep,4,17,0,13,-0.6435011088,inf,0
slipper,0.3,20.4,0.5,0,0,1,0
END
carom simulate rolling.csv --gap 1e-4 --friction 0.2 --gravity 10 --steps 1500 \
    --trajectory rolling.dump "$@"
