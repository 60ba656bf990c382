#!/bin/sh
# A ball hits a rod that lies on the ground. The rod's two ends share the impulse as a lever does.
set -eu
cat >rod.csv <<END
id,x,y,radius,length,mass,vy
ground,0,0,0,6,inf,0
rod,0,0.1,0.1,4,2,0
ball,1,0.7,0.5,0,1,-2
END
carom solve rod.csv --gap 1e-6 --restitution 0.5 --tolerance 1e-6 -o rod "$@"

# Pens dropped flat and upright bounce without turning. The tilted one is set spinning.
cat >pens.csv <<END
id,x,y,radius,length,angle,mass
ground,0,0,0,6,0,inf
flat,-2,0.83,0.03,1,0,1
tilted,0,1.25,0.03,1,1,1
upright,2,1.33,0.03,1,1.5707963267948966,1
END
carom simulate pens.csv --restitution 0.8 --gravity 10 --steps 700 \
    --trajectory pens.dump --every 10 "$@"
carom collide length=1,angle=1,vy=-4 wall --restitution 0.8 "$@"

# A spinning rod strikes a ball at rest, 0.8 from its own centre.
carom collide x=0.8,y=0.2,radius=0.2,mass=0.5 length=2,mass=3,omega=5 --restitution 1 "$@"
