#!/bin/sh
# A disc comes down an incline at speed 5 and hits one on level ground. Both supports push back.
set -eu
cat >incline.csv <<END
id,x,y,radius,length,angle,mass,vx,vy
ground,3,0,0,6,0,inf,0,0
incline,-2,1.5,0,5,-0.6435011088,inf,0,0
runner,-0.41333333,1.56,1,0,0,1,4,-3
target,1.50666667,1,1,0,0,2,0,0
END
carom solve incline.csv --gap 1e-6 --restitution 0.5 --tolerance 1e-6 -o incline "$@"
cat incline/contacts.csv >&2
