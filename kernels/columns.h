/* The caller's columns. This one table gives the kernels their order, the library its members and
 * ranges, and captures and files their headings. */
#ifndef CAROM_KERNELS_COLUMNS_H
#define CAROM_KERNELS_COLUMNS_H

enum value_range { FINITE, INVERSE_MASS, NOT_NEGATIVE, FRACTION, FINITE_NOT_NEGATIVE };

/* X(constant, the member of carom.h's struct, the range of its values) */
#define EACH_BODY_COLUMN(X)                                                                        \
    X(BODY_VX, vx, FINITE)                                                                         \
    X(BODY_VY, vy, FINITE)                                                                         \
    X(BODY_OMEGA, omega, FINITE)                                                                   \
    X(BODY_INV_MASS, inv_mass, INVERSE_MASS)                                                       \
    X(BODY_INV_INERTIA, inv_inertia, INVERSE_MASS)                                                 \
    X(BODY_KICK_X, kick_x, FINITE)                                                                 \
    X(BODY_KICK_Y, kick_y, FINITE)                                                                 \
    X(BODY_KICK_OMEGA, kick_omega, FINITE)

#define EACH_CONTACT_COLUMN(X)                                                                     \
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
    X(CONTACT_JR, jr, FINITE)

/* X(constant, member) */
#define EACH_BODY_OUTPUT(X)                                                                        \
    X(OUT_VX, out_vx)                                                                              \
    X(OUT_VY, out_vy)                                                                              \
    X(OUT_OMEGA, out_omega) X(OUT_DX, out_dx) X(OUT_DY, out_dy) X(OUT_TURN, out_turn)
#define EACH_CONTACT_OUTPUT(X)                                                                     \
    X(OUT_JN, out_jn)                                                                              \
    X(OUT_JT, out_jt)                                                                              \
    X(OUT_WARM_JN, out_warm_jn)                                                                    \
    X(OUT_WARM_JT, out_warm_jt) X(OUT_JR, out_jr) X(OUT_WARM_JR, out_warm_jr)

#define COLUMN_CONSTANT(constant, ...) constant,
enum body_column { EACH_BODY_COLUMN(COLUMN_CONSTANT) BODY_COLUMNS };
enum contact_column { EACH_CONTACT_COLUMN(COLUMN_CONSTANT) CONTACT_COLUMNS };
enum body_output { EACH_BODY_OUTPUT(COLUMN_CONSTANT) BODY_OUTPUTS };
enum contact_output { EACH_CONTACT_OUTPUT(COLUMN_CONSTANT) CONTACT_OUTPUTS };

/* Those of a step come last. Of them, a rigid solve takes only the surface speed. */
enum {
    RIGID_CONTACT_COLUMNS = CONTACT_SEPARATION,
    RIGID_BODY_OUTPUTS = OUT_DX,
    RIGID_CONTACT_OUTPUTS = OUT_WARM_JN
};

#define COLUMN(index) (1u << (index))

#endif
