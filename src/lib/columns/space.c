#include "space.h"

#define XYZ(x) x, (x) + 1, (x) + 2
#define BELOW(count) (COLUMN(count) - 1)

const struct space space_2d = {
    .dimensions = 2,
    .velocities = 3,
    .spins = 1,
    .impulses = 2,
    .quads = 1,
    .velocity = {BODY_VX, BODY_VY, BODY_OMEGA},
    .kick = {BODY_KICK_X, BODY_KICK_Y, BODY_KICK_OMEGA},
    .out_velocity = {OUT_VX, OUT_VY, OUT_OMEGA},
    .out_move = {OUT_DX, OUT_DY, OUT_TURN},
    .normal = {CONTACT_NX, CONTACT_NY},
    .arm_a = {CONTACT_RAX, CONTACT_RAY},
    .arm_b = {CONTACT_RBX, CONTACT_RBY},
    .impulse = {CONTACT_JN, CONTACT_JT},
    .surface = {CONTACT_SURFACE_SPEED},
    .rolling = {CONTACT_JR},
    .out_impulse = {OUT_JN, OUT_JT},
    .out_warm_impulse = {OUT_WARM_JN, OUT_WARM_JT},
    .out_rolling = {OUT_JR},
    .out_warm_rolling = {OUT_WARM_JR},
    .body_columns = BELOW(BODY_COLUMNS_2D),
    .body_outputs = BELOW(BODY_OUTPUTS_2D),
    .contact_columns = BELOW(CONTACT_COLUMNS_2D),
    .contact_outputs = BELOW(CONTACT_OUTPUTS_2D),
};

const struct space space_3d = {
    .dimensions = 3,
    .velocities = 6,
    .spins = 3,
    .impulses = 4,
    .quads = 2,
    .velocity = {BODY_VX, BODY_VY, BODY_VZ, XYZ(BODY_OMEGA_X)},
    .kick = {BODY_KICK_X, BODY_KICK_Y, BODY_KICK_Z, XYZ(BODY_KICK_OMEGA_X)},
    .out_velocity = {OUT_VX, OUT_VY, OUT_VZ, XYZ(OUT_OMEGA_X)},
    .out_move = {OUT_DX, OUT_DY, OUT_DZ, XYZ(OUT_TURN_X)},
    .normal = {CONTACT_NX, CONTACT_NY, CONTACT_NZ},
    .arm_a = {CONTACT_RAX, CONTACT_RAY, CONTACT_RAZ},
    .arm_b = {CONTACT_RBX, CONTACT_RBY, CONTACT_RBZ},
    .impulse = {CONTACT_JN, XYZ(CONTACT_JT_X)},
    .surface = {XYZ(CONTACT_SURFACE_VX)},
    .rolling = {XYZ(CONTACT_JR_X)},
    .out_impulse = {OUT_JN, XYZ(OUT_JT_X)},
    .out_warm_impulse = {OUT_WARM_JN, XYZ(OUT_WARM_JT_X)},
    .out_rolling = {XYZ(OUT_JR_X)},
    .out_warm_rolling = {XYZ(OUT_WARM_JR_X)},
    .body_columns =
        BELOW(BODY_COLUMNS) & ~(LIMIT_COLUMNS | COLUMN(BODY_OMEGA) | COLUMN(BODY_KICK_OMEGA)),
    .body_outputs = BELOW(BODY_OUTPUTS) & ~(COLUMN(OUT_OMEGA) | COLUMN(OUT_TURN)),
    .contact_columns = BELOW(CONTACT_COLUMNS) &
                       ~(COLUMN(CONTACT_JT) | COLUMN(CONTACT_SURFACE_SPEED) | COLUMN(CONTACT_JR)),
    .contact_outputs = BELOW(CONTACT_OUTPUTS) & ~(COLUMN(OUT_JT) | COLUMN(OUT_WARM_JT) |
                                                  COLUMN(OUT_JR) | COLUMN(OUT_WARM_JR)),
};
