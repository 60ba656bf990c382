#!/bin/sh
# A ball of mass M at speed 1 sends one of mass 1 off at 2M/(M + 1). Dropped on top of it, the
# light one rises ((3M - 1)/(M + 1))^2 times as far as it fell.
set -eu
for mass in 2 100000; do
    carom collide x=2 mass=$mass,vx=1 --restitution 1 "$@"
    cat >drop-$mass.csv <<END
id,x,y,radius,length,mass
floor,0,0,0,4,inf
heavy,0,1.5,0.5,0,$mass
light,0,2.105,0.1,0,1
END
    carom simulate drop-$mass.csv --restitution 1 --gravity 10 --dt 1e-4 --steps 18000 \
        --trajectory drop-$mass.dump "$@"
done

# Between a wall and a mass of 100^k, the impacts count out k + 1 digits of pi.
count() {
    mass=$1 rate=$2
    shift 2
    cat >"pi-$mass.csv" <<END
id,x,y,radius,length,angle,mass,vx
wall,0,0,0,4,1.5707963267948966,inf,0
light,1.4,0,0.5,0,0,1,0
heavy,2.5,0,0.5,0,0,$mass,-1
END
    carom simulate "pi-$mass.csv" --restitution 1 --gravity 0 --dt "1/$rate" --steps $((7 * rate)) \
        --trajectory "pi-$mass.dump" --every $((rate / 200)) "$@"
}
count 1 1000 "$@"
count 100 2000 "$@"
count 10000 20000 "$@"
