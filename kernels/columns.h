/* The caller's columns. This one table gives the kernels their order, the library its members and
 * ranges, and captures and files their headings. */
#ifndef CAROM_KERNELS_COLUMNS_H
#define CAROM_KERNELS_COLUMNS_H

#include <stdint.h>

enum value_range { FINITE, INVERSE_MASS, NOT_NEGATIVE, FRACTION, FINITE_NOT_NEGATIVE, LOCK_BITS };

/* X(constant, the member of carom.h's struct, the range of its values) */
#define EACH_BODY_COLUMN_2D(X)                                                                     \
    X(BODY_VX, vx, FINITE)                                                                         \
    X(BODY_VY, vy, FINITE)                                                                         \
    X(BODY_OMEGA, omega, FINITE)                                                                   \
    X(BODY_INV_MASS, inv_mass, INVERSE_MASS)                                                       \
    X(BODY_INV_INERTIA, inv_inertia, INVERSE_MASS)                                                 \
    X(BODY_KICK_X, kick_x, FINITE)                                                                 \
    X(BODY_KICK_Y, kick_y, FINITE)                                                                 \
    X(BODY_KICK_OMEGA, kick_omega, FINITE)

#define EACH_CONTACT_COLUMN_2D(X)                                                                  \
    X(CONTACT_NX, nx, FINITE)                                                                      \
    X(CONTACT_NY, ny, FINITE)                                                                      \
    X(CONTACT_RA, ra, FINITE)                                                                      \
    X(CONTACT_RB, rb, FINITE)                                                                      \
    X(CONTACT_RAX, rax, FINITE)                                                                    \
    X(CONTACT_RAY, ray, FINITE)                                                                    \
    X(CONTACT_RBX, rbx, FINITE)                                                                    \
    X(CONTACT_RBY, rby, FINITE)                                                                    \
    X(CONTACT_FRICTION, friction, NOT_NEGATIVE)                                                    \
    X(CONTACT_RESTITUTION, restitution, FRACTION)                                                  \
    X(CONTACT_TANGENTIAL_RESTITUTION, tangential_restitution, FRACTION)                            \
    X(CONTACT_BIAS, bias, FINITE)                                                                  \
    X(CONTACT_JN, jn, FINITE_NOT_NEGATIVE)                                                         \
    X(CONTACT_JT, jt, FINITE)                                                                      \
    X(CONTACT_SEPARATION, separation, FINITE)                                                      \
    X(CONTACT_ROLLING_RESISTANCE, rolling_resistance, FINITE_NOT_NEGATIVE)                         \
    X(CONTACT_SURFACE_SPEED, surface_speed, FINITE)                                                \
    X(CONTACT_JR, jr, FINITE)                                                                      \
    X(CONTACT_COMPLIANCE, compliance, FINITE_NOT_NEGATIVE)

/* The columns that 3D adds. */
#define EACH_BODY_COLUMN_3D(X)                                                                     \
    X(BODY_VZ, vz, FINITE)                                                                         \
    X(BODY_OMEGA_X, omega_x, FINITE)                                                               \
    X(BODY_OMEGA_Y, omega_y, FINITE)                                                               \
    X(BODY_OMEGA_Z, omega_z, FINITE)                                                               \
    X(BODY_KICK_Z, kick_z, FINITE)                                                                 \
    X(BODY_KICK_OMEGA_X, kick_omega_x, FINITE)                                                     \
    X(BODY_KICK_OMEGA_Y, kick_omega_y, FINITE)                                                     \
    X(BODY_KICK_OMEGA_Z, kick_omega_z, FINITE)                                                     \
    X(BODY_INV_INERTIA_XX, inv_inertia_xx, FINITE)                                                 \
    X(BODY_INV_INERTIA_YY, inv_inertia_yy, FINITE)                                                 \
    X(BODY_INV_INERTIA_ZZ, inv_inertia_zz, FINITE)                                                 \
    X(BODY_INV_INERTIA_XY, inv_inertia_xy, FINITE)                                                 \
    X(BODY_INV_INERTIA_XZ, inv_inertia_xz, FINITE)                                                 \
    X(BODY_INV_INERTIA_YZ, inv_inertia_yz, FINITE)

#define EACH_CONTACT_COLUMN_3D(X)                                                                  \
    X(CONTACT_NZ, nz, FINITE)                                                                      \
    X(CONTACT_RAZ, raz, FINITE)                                                                    \
    X(CONTACT_RBZ, rbz, FINITE)                                                                    \
    X(CONTACT_JT_X, jt_x, FINITE)                                                                  \
    X(CONTACT_JT_Y, jt_y, FINITE)                                                                  \
    X(CONTACT_JT_Z, jt_z, FINITE)                                                                  \
    X(CONTACT_SURFACE_VX, surface_vx, FINITE)                                                      \
    X(CONTACT_SURFACE_VY, surface_vy, FINITE)                                                      \
    X(CONTACT_SURFACE_VZ, surface_vz, FINITE)                                                      \
    X(CONTACT_JR_X, jr_x, FINITE)                                                                  \
    X(CONTACT_JR_Y, jr_y, FINITE)                                                                  \
    X(CONTACT_JR_Z, jr_z, FINITE)

/* A step takes these in either space. */
#define EACH_LIMIT_COLUMN(X)                                                                       \
    X(BODY_LINEAR_DAMPING, linear_damping, FINITE_NOT_NEGATIVE)                                    \
    X(BODY_ANGULAR_DAMPING, angular_damping, FINITE_NOT_NEGATIVE)                                  \
    X(BODY_MAX_SPEED, max_speed, NOT_NEGATIVE)                                                     \
    X(BODY_MAX_SPIN, max_spin, NOT_NEGATIVE)                                                       \
    X(BODY_LOCKS, locks, LOCK_BITS)

/* X(constant, member) */
/* clang-format off */
#define EACH_BODY_OUTPUT_2D(X) \
    X(OUT_VX, out_vx) X(OUT_VY, out_vy) X(OUT_OMEGA, out_omega) \
    X(OUT_DX, out_dx) X(OUT_DY, out_dy) X(OUT_TURN, out_turn)
#define EACH_BODY_OUTPUT_3D(X) \
    X(OUT_VZ, out_vz) \
    X(OUT_OMEGA_X, out_omega_x) X(OUT_OMEGA_Y, out_omega_y) X(OUT_OMEGA_Z, out_omega_z) \
    X(OUT_DZ, out_dz) \
    X(OUT_TURN_X, out_turn_x) X(OUT_TURN_Y, out_turn_y) X(OUT_TURN_Z, out_turn_z)
#define EACH_CONTACT_OUTPUT_2D(X) \
    X(OUT_JN, out_jn) X(OUT_JT, out_jt) \
    X(OUT_WARM_JN, out_warm_jn) X(OUT_WARM_JT, out_warm_jt) \
    X(OUT_JR, out_jr) X(OUT_WARM_JR, out_warm_jr)
#define EACH_CONTACT_OUTPUT_3D(X) \
    X(OUT_JT_X, out_jt_x) X(OUT_JT_Y, out_jt_y) X(OUT_JT_Z, out_jt_z) \
    X(OUT_WARM_JT_X, out_warm_jt_x) X(OUT_WARM_JT_Y, out_warm_jt_y) \
    X(OUT_WARM_JT_Z, out_warm_jt_z) \
    X(OUT_JR_X, out_jr_x) X(OUT_JR_Y, out_jr_y) X(OUT_JR_Z, out_jr_z) \
    X(OUT_WARM_JR_X, out_warm_jr_x) X(OUT_WARM_JR_Y, out_warm_jr_y) \
    X(OUT_WARM_JR_Z, out_warm_jr_z)
/* clang-format on */

#define EACH_BODY_COLUMN(X) EACH_BODY_COLUMN_2D(X) EACH_BODY_COLUMN_3D(X) EACH_LIMIT_COLUMN(X)
#define EACH_CONTACT_COLUMN(X) EACH_CONTACT_COLUMN_2D(X) EACH_CONTACT_COLUMN_3D(X)
#define EACH_BODY_OUTPUT(X) EACH_BODY_OUTPUT_2D(X) EACH_BODY_OUTPUT_3D(X)
#define EACH_CONTACT_OUTPUT(X) EACH_CONTACT_OUTPUT_2D(X) EACH_CONTACT_OUTPUT_3D(X)

#define COLUMN_CONSTANT(constant, ...) constant,
enum body_column { EACH_BODY_COLUMN(COLUMN_CONSTANT) BODY_COLUMNS };
enum contact_column { EACH_CONTACT_COLUMN(COLUMN_CONSTANT) CONTACT_COLUMNS };
enum body_output { EACH_BODY_OUTPUT(COLUMN_CONSTANT) BODY_OUTPUTS };
enum contact_output { EACH_CONTACT_OUTPUT(COLUMN_CONSTANT) CONTACT_OUTPUTS };

/* Those of 2D come first, and those that a solve seldom or never has last among them. */
enum {
    BODY_COLUMNS_2D = BODY_VZ,
    CONTACT_COLUMNS_2D = CONTACT_NZ,
    BODY_OUTPUTS_2D = OUT_VZ,
    CONTACT_OUTPUTS_2D = OUT_JT_X,
    RIGID_CONTACT_COLUMNS = CONTACT_SEPARATION
};

/* A bit for each column. */
typedef uint64_t column_mask;

#define COLUMN(index) ((column_mask)1 << (index))
#define COLUMNS(first, last) (COLUMN((last) + 1) - COLUMN(first))
#define EACH_COLUMN(column, mask)                                                                  \
    for (column_mask rest_ = (mask), column;                                                       \
         rest_ && (column = (unsigned)__builtin_ctzll(rest_), 1); rest_ &= rest_ - 1)

_Static_assert(BODY_COLUMNS < 64 && CONTACT_COLUMNS < 64, "a mask holds every column");

#define TENSOR_COLUMNS COLUMNS(BODY_INV_INERTIA_XX, BODY_INV_INERTIA_YZ)
#define DIAGONAL_COLUMNS COLUMNS(BODY_INV_INERTIA_XX, BODY_INV_INERTIA_ZZ)
#define ROUND_COLUMNS COLUMNS(CONTACT_RA, CONTACT_RB)
#define NORMAL_COLUMNS (COLUMNS(CONTACT_NX, CONTACT_NY) | COLUMN(CONTACT_NZ))
#define ARM_COLUMNS (COLUMNS(CONTACT_RAX, CONTACT_RBY) | COLUMNS(CONTACT_RAZ, CONTACT_RBZ))
#define KICK_COLUMNS                                                                               \
    (COLUMNS(BODY_KICK_X, BODY_KICK_OMEGA) | COLUMNS(BODY_KICK_Z, BODY_KICK_OMEGA_Z))
#define WARM_COLUMNS (COLUMNS(CONTACT_JN, CONTACT_JT) | COLUMNS(CONTACT_JT_X, CONTACT_JT_Z))
#define SURFACE_COLUMNS                                                                            \
    (COLUMN(CONTACT_SURFACE_SPEED) | COLUMNS(CONTACT_SURFACE_VX, CONTACT_SURFACE_VZ))
/* Those that no step has. */
#define SOLVE_COLUMNS                                                                              \
    (COLUMNS(CONTACT_TANGENTIAL_RESTITUTION, CONTACT_BIAS) | COLUMN(CONTACT_COMPLIANCE))
/* Those that only a step has. */
#define LIMIT_COLUMNS COLUMNS(BODY_LINEAR_DAMPING, BODY_LOCKS)
#define STEP_COLUMNS                                                                               \
    (COLUMN(CONTACT_SEPARATION) | COLUMN(CONTACT_ROLLING_RESISTANCE) | COLUMN(CONTACT_JR) |        \
     COLUMNS(CONTACT_JR_X, CONTACT_JR_Z))
#define MOVE_OUTPUTS (COLUMNS(OUT_DX, OUT_TURN) | COLUMNS(OUT_DZ, OUT_TURN_Z))
#define ROLLING_OUTPUTS (COLUMNS(OUT_JR, OUT_WARM_JR) | COLUMNS(OUT_JR_X, OUT_WARM_JR_Z))
#define STEP_OUTPUTS                                                                               \
    (COLUMNS(OUT_WARM_JN, OUT_WARM_JT) | COLUMNS(OUT_WARM_JT_X, OUT_WARM_JT_Z) | ROLLING_OUTPUTS)

#endif
