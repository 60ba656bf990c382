/* The law at one contact, in double precision, in either space. It shares no code with the kernels.
 * A body's velocities, and its axes, are in the order of the set's space.
 *
 * The law holds u = g + offset + yield, where g comes from the bodies, and the yield straight from
 * the impulses. That is C*J for a compliance. A local problem's contacts join a fixed body 0 to
 * itself, so g is 0, the offset is q, and the yield is W r. */
#ifndef CAROM_SUITE_VERIFY_REFERENCE_CONTACT_H
#define CAROM_SUITE_VERIFY_REFERENCE_CONTACT_H

#include "suite/set/set.h"

/* An impulse or a velocity at a contact: normal, tangential and rolling. In 3D, t and r are vectors
 * in world axes. In 2D each is one number, and then two zeros. As an impulse, r is a moment on A.
 */
struct components {
    double n, t[MOST_AXES], r[MOST_SPINS];
};

/* a + factor * b */
static inline struct components components_sum(struct components a, double factor,
                                               struct components b)
{
    return (struct components){
        a.n + factor * b.n,
        {a.t[0] + factor * b.t[0], a.t[1] + factor * b.t[1], a.t[2] + factor * b.t[2]},
        {a.r[0] + factor * b.r[0], a.r[1] + factor * b.r[1], a.r[2] + factor * b.r[2]}};
}

static inline double dot_product(const double a[MOST_AXES], const double b[MOST_AXES])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double components_dot(struct components a, struct components b)
{
    return a.n * b.n + dot_product(a.t, b.t) + dot_product(a.r, b.r);
}

double length_of(const double a[MOST_AXES]);

/* Shortens it to the limit, if it is longer, and says whether it was. */
bool limit_length(double a[MOST_AXES], double limit);

/* One contact's geometry and masses, in the letters of docs/law.md. */
struct reference_contact {
    const struct reference_law *law;
    size_t row, a, b;
    double ma, mb, kn, kt, kr, mu;
    double compliance;   /* kn and kt include it */
    double c[MOST_AXES]; /* what Jn adds to ut */
    double reduced;      /* in 2D the divisor of mt, or 0 where mt is 0; in 3D it is kt */
    double rho_terms;    /* what |c|/kn would be if its terms did not cancel */
    double arm[2];       /* the lengths of A's and B's */
    bool locked;         /* nothing can move along the normal */
    union {
        struct {
            double nx, ny, an, at, bn, bt, ia, ib;
        };
        struct {
            double n[3], r[2][3], inv_inertia[2][TENSOR_ENTRIES];
        };
    };
};

/* What differs between the spaces. `a` and `b` are the velocities of the contact's bodies. */
struct reference_law {
    const struct space *space;
    /* Fills in the rest of a contact that has its bodies, their masses and its friction. */
    void (*describe)(const struct set *set, size_t row, struct reference_contact *c);
    /* The same from a block on the diagonal of W. In 3D the tangents are x and y. */
    void (*describe_block)(const struct set *set, size_t block, struct reference_contact *c);
    struct components (*relative)(const struct reference_contact *c, const double *a,
                                  const double *b);
    /* The sizes of the terms of gn and gt, added up. Their rounding is in proportion to it. */
    double (*term_size)(const struct reference_contact *c, const double *a, const double *b);
    void (*apply)(const struct reference_contact *c, struct components j, double *a, double *b);
    /* Takes the part along the normal out of t, and returns it. */
    double (*project)(const struct reference_contact *c, double t[MOST_AXES]);
    /* Unit tangents, one fewer than the dimensions. In 3D, n x t[0] = t[1]. */
    void (*tangents)(const struct reference_contact *c, double t[2][MOST_AXES]);
    /* A sweep's change of the impulse j. Of the masses it reads only kn, kt, c and `reduced`. */
    struct components (*update)(const struct reference_contact *c, struct components j,
                                struct components u);
    /* The change that satisfies a general contact that is alone. Null in 2D, where the update does.
     */
    struct components (*settle)(const struct reference_contact *c, struct components j,
                                struct components u);
};

extern const struct reference_law reference_2d, reference_3d;

const struct reference_law *reference_law_of(const struct set *set);

/* Whether its contacts are settled, and not updated. */
static inline bool reference_solves_outright(const struct set *set)
{
    return !procedure_of(set)->is_planned && set_is_general(set) && reference_law_of(set)->settle;
}

struct reference_contact reference_contact(const struct set *set, size_t row);

/* Of the contact's two points, from its bodies' velocities or movements. */
static inline struct components reference_relative(const struct reference_contact *c,
                                                   const double *a, const double *b)
{
    return c->law->relative(c, a, b);
}

/* Adds the effect of an impulse to the velocities of the contact's two bodies. */
static inline void reference_apply(const struct reference_contact *c, struct components j,
                                   double *a, double *b)
{
    c->law->apply(c, j, a, b);
}

bool reference_is_locked(const struct set *set, size_t body, size_t axis);

/* Its linear axes, or its spins. To its contacts, its inverse mass or inertia is then 0. */
static inline bool is_all_locked(const struct set *set, size_t body, bool spins)
{
    const struct space *space = set_space(set);
    bool all = reals_present(set->body[BODY_LOCKS]);
    for (size_t k = 0; all && k < (spins ? space->spins : space->dimensions); k++)
        all = reference_is_locked(set, body, spins ? space->dimensions + k : k);
    return all;
}

/* What the kick adds to one of a body's velocities. */
double reference_kick(const struct set *set, size_t body, size_t axis);

/* For a spin, this is the tensor's diagonal entry. */
double reference_inverse_mass(const struct set *set, size_t body, size_t axis);

/* A body's velocities as they were given, or after the kick. */
void reference_initial(const struct set *set, size_t body, bool kicked, double *v);

/* A row of a solution's `velocity` or `move`. */
void reference_motion(const struct set *set, const struct reals *columns, size_t body, double *v);

/* Kinetic, with nothing for an axis that is locked. */
double reference_energy(const struct set *set, size_t body, const double *v);

/* A contact's velocity but for its offset, and the size of its terms. */
struct contact_velocity {
    struct components g;
    double terms;
};

struct contact_velocity reference_before(const struct set *set, const struct reference_contact *c,
                                         bool kicked);
struct contact_velocity reference_after(const struct set *set, const struct reference_contact *c,
                                        const struct solution *solution);

/* Every contact's impulse: the reference's own, or else a solution's. */
struct impulses {
    const struct components *own;
    const struct solution *stored;
};

static inline bool set_yields(const struct set *set)
{
    return procedure_of(set)->is_local || reals_present(set->contact[CONTACT_COMPLIANCE]);
}

struct contact_velocity reference_yield(const struct set *set, const struct reference_contact *c,
                                        struct impulses impulses);

/* W r + q, from a solution's r. */
struct contact_velocity local_velocity(const struct set *set, const struct reference_contact *c,
                                       const struct solution *solution);

/* How many products a local problem's yield adds up at that contact. Otherwise it is 0. */
size_t local_summands(const struct set *set, size_t row);

/* A contact's rows of a local problem's q, r or u. */
struct components local_rows(const struct space *space, struct reals column, size_t row);
void put_local_rows(const struct space *space, struct reals column, size_t row,
                    struct components x);

/* A contact's whole impulse in a solution, and the one that the next solve or step starts from. */
struct components solution_impulse(const struct solution *solution, size_t row);
struct components solution_next_start(const struct solution *solution, size_t row);

/* The set's own, projected onto the tangent plane. The surface has no normal part. */
struct components reference_warm_start(const struct set *set, const struct reference_contact *c,
                                       size_t row);
struct components reference_surface(const struct set *set, const struct reference_contact *c,
                                    size_t row);

struct reference_bounce {
    bool bounces;
    bool is_tied;                /* rounding in the set's precision could decide it either way */
    struct components offset[2]; /* un - gn and ut - gt, without a bounce and with one */
    double term_size;            /* of the offsets */
};

struct reference_bounce reference_bounce(const struct set *set, size_t row, double bounce_below);

/* un and ut after the kick, with no impulse anywhere. */
struct components reference_free(const struct set *set, const struct reference_contact *c,
                                 struct components offset);

/* The law's update as speeds: times kn and kt. The size of it is the contact's residual. */
struct components reference_wanted(const struct reference_contact *c, struct components j,
                                   struct components u);

/* The larger magnitude, or infinity if either is NaN. */
double reference_size(struct components speeds);

#endif
