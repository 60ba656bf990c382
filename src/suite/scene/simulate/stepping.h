/* What a step is asked for, and what it reports. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_STEPPING_H
#define CAROM_SUITE_SCENE_SIMULATE_STEPPING_H

#include "suite/set/set.h"

enum { FRICTION, RESTITUTION, TANGENTIAL_RESTITUTION };

struct stepping {
    double dt, gravity, gap; /* gravity acts along -y, or -z in 3D */
    /* A set's own stand, and a NaN is otherwise 0. */
    double material[MATERIALS];
    int sweeps;                  /* the cap of each solve */
    double tolerance;            /* 0 for 1e-5 of the step's largest speed */
    const struct method *method; /* null for Gauss-Seidel */

    /* The soft scheme takes these in place of the gap, the sweeps, the tolerance and the method. */
    bool soft;
    struct settings settings;
    double rolling_resistance; /* NaN for the set's own, or else 0 */
};

struct step_outcome {
    carom_outcome solve; /* of the last solve for velocities */
    size_t contacts, solves;
    size_t impacts; /* contacts that took an impulse, having had none in the step before */
    bool unconverged;
    bool overlaps; /* it could not keep some bodies from sinking deep into each other */
};

#endif
