/* It takes the law from the kernels, so it is branch-free, and as lean for round contacts as they
 * are. Its structs hold only what the set uses. The build defines DIMENSIONS for 3D. */
#if defined(DIMENSIONS) && DIMENSIONS == 3
#include "plain_3d.h"
#else
#include "plain_2d.h"
#endif

#include "plain.h"

#include <stdlib.h>
#include <string.h>

/* The caller's contact. A round one ends after its two radii. */
struct given {
    uint32_t a, b;
    struct components j;
    struct material material;
    float n[DIMENSIONS], arms[2 * DIMENSIONS];
};

/* The solver's contact. A round one ends early too. */
struct constraint {
    uint32_t a, b;
    struct components j;
    struct contact c;
};

struct plain {
    const struct set *set;
    enum form form;
    float bounce_below;
    bool kicked, warm, driven, simple;
    bool pairs, strikes; /* it strikes pairs that one update would not solve */
    char *bodies, *given, *constraints;
    float *compliances; /* or null */
};

INLINE size_t body_bytes(enum form form)
{
    return form == FORM_ROUND ? ROUND_BODY_BYTES : sizeof(struct plain_body);
}

INLINE size_t contact_bytes(enum form form)
{
    return form == FORM_ROUND ? ROUND_CONTACT_BYTES : sizeof(struct contact);
}

INLINE struct plain_body *body_at(enum form form, const struct plain *plain, size_t k)
{
    return (struct plain_body *)(plain->bodies + k * body_bytes(form));
}

INLINE struct given *given_at(enum form form, const struct plain *plain, size_t k)
{
    return (struct given *)(plain->given + k * (form == FORM_ROUND ? offsetof(struct given, arms[2])
                                                                   : sizeof(struct given)));
}

INLINE struct constraint *constraint_at(enum form form, const struct plain *plain, size_t k)
{
    return (struct constraint *)(plain->constraints +
                                 k * (offsetof(struct constraint, c) + contact_bytes(form)));
}

INLINE float compliance_at(const struct plain *plain, size_t k)
{
    return plain->compliances ? plain->compliances[k] : no_compliance();
}

/* The velocity that the law drives to zero, from the relative one. */
INLINE struct components velocity_to_stop(const struct plain *plain, size_t k,
                                          const struct constraint *c, struct components g)
{
    const struct components u = formal_velocity(&c->c, g);
    return plain->compliances ? with_compliance(u, plain->compliances[k], c->j) : u;
}

/* As constants, so that loops over them unroll. */
enum {
    BODY_VELOCITIES = BY_DIMENSIONS(3, 6),
    CONTACT_IMPULSES = sizeof(struct components) / sizeof(float)
};

INLINE void read_of_body(const struct set *set, size_t row, const enum body_column *columns,
                         float *values)
{
    for (size_t k = 0; k < BODY_VELOCITIES; k++)
        values[k] = (float)set_body_value(set, columns[k], row);
}

INLINE void read_of_contact(const struct set *set, size_t row, const enum contact_column *columns,
                            size_t count, float *values)
{
    for (size_t k = 0; k < count; k++)
        values[k] = (float)set_contact_value(set, columns[k], row);
}

/* A body is its velocities, m, i, and then any tensor. */
static void restore(struct plain *plain)
{
    const struct set *set = plain->set;
    for (size_t k = 0; k < set->bodies; k++) {
        float values[BODY_VELOCITIES + 2 + TENSOR_ENTRIES];
        double tensor[TENSOR_ENTRIES];
        read_of_body(set, k, set_space(set)->velocity, values);
        set_inv_inertia(set, k, tensor);
        values[BODY_VELOCITIES] = (float)set_body_value(set, BODY_INV_MASS, k);
        values[BODY_VELOCITIES + 1] =
            vec_max((float)tensor[0], vec_max((float)tensor[1], (float)tensor[2]));
        for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++)
            values[BODY_VELOCITIES + 2 + entry] = (float)tensor[entry];
        memcpy(body_at(plain->form, plain, k), values, body_bytes(plain->form));
    }
    for (size_t k = 0; plain->warm && k < set->contacts; k++) {
        float j[CONTACT_IMPULSES];
        read_of_contact(set, k, set_space(set)->impulse, CONTACT_IMPULSES, j);
        memcpy(&given_at(plain->form, plain, k)->j, j, sizeof j);
    }
}

static void copy_contact(const struct plain *plain, size_t k)
{
    static const enum contact_column material[] = {CONTACT_FRICTION, CONTACT_RESTITUTION,
                                                   CONTACT_TANGENTIAL_RESTITUTION, CONTACT_BIAS},
                                     radii[] = {CONTACT_RA, CONTACT_RB};
    const struct set *set = plain->set;
    const struct space *space = set_space(set);
    struct given *given = given_at(plain->form, plain, k);
    float m[4], radius[2];
    given->a = set->a[k];
    given->b = set->b[k];
    read_of_contact(set, k, material, 4, m);
    given->material = (struct material){m[0], m[1], m[2], m[3]};
    if (plain->compliances)
        plain->compliances[k] = (float)set_contact_value(set, CONTACT_COMPLIANCE, k);
    read_of_contact(set, k, space->normal, DIMENSIONS, given->n);
    read_of_contact(set, k, radii, 2, radius);
    memcpy(given->arms, radius, sizeof radius);
    if (plain->form == FORM_ROUND)
        return;
    read_of_contact(set, k, space->arm_a, DIMENSIONS, given->arms);
    read_of_contact(set, k, space->arm_b, DIMENSIONS, given->arms + DIMENSIONS);
    if (!set_is_round(set, k))
        return;
    /* A round contact among others, or on a tensor, gets its arms from its radii. Only the law in
     * 3D scales the normal to length 1 before it projects them on it. */
    double squared = 0;
    for (size_t axis = 0; axis < DIMENSIONS; axis++)
        squared += (double)given->n[axis] * given->n[axis];
    const double divisor = BY_DIMENSIONS(squared, sqrt(squared));
    for (size_t axis = 0; axis < DIMENSIONS; axis++) {
        given->arms[axis] = (float)(-radius[0] / divisor * given->n[axis]);
        given->arms[DIMENSIONS + axis] = (float)(radius[1] / divisor * given->n[axis]);
    }
}

static bool has_any(const struct reals *columns, column_mask wanted)
{
    bool any = false;
    EACH_COLUMN (k, wanted)
        any |= reals_present(columns[k]);
    return any;
}

static void destroy(struct plain *plain)
{
    free(plain->bodies);
    free(plain->given);
    free(plain->constraints);
    free(plain->compliances);
    free(plain);
}

static struct plain *create(const struct set *set, float bounce_below)
{
    const bool pairs = procedure_of(set)->work == WORK_PAIRS,
               strikes = pairs && set_is_general(set) && !GENERAL_UPDATE_IS_EXACT,
               yields = reals_present(set->contact[CONTACT_COMPLIANCE]);
    struct plain *plain = malloc(sizeof *plain);
    if (!plain)
        return NULL;
    *plain = (struct plain){
        .set = set,
        .form = set_is_general(set) ? FORM_GENERAL : FORM_ROUND,
        .bounce_below = bounce_below,
        .kicked = has_any(set->body, KICK_COLUMNS),
        .warm = has_any(set->contact, WARM_COLUMNS) && !strikes,
        .driven = has_any(set->contact, SURFACE_COLUMNS),
        .simple = !has_any(set->contact, SOLVE_COLUMNS) && bounce_below == INFINITY,
        .pairs = pairs,
        .strikes = strikes,
        .bodies = memory_allocate((set->bodies + 1) * sizeof(struct plain_body)),
        .given = memory_allocate((set->contacts + 1) * sizeof(struct given)),
        .constraints = memory_allocate((set->contacts + 1) * sizeof(struct constraint)),
        .compliances = yields ? memory_allocate((set->contacts + 1) * sizeof(float)) : NULL,
    };
    if (!plain->bodies || !plain->given || !plain->constraints || (yields && !plain->compliances)) {
        destroy(plain);
        return NULL;
    }
    for (size_t k = 0; k < set->contacts; k++)
        copy_contact(plain, k);
    restore(plain);
    return plain;
}

/* The loops take `plain` by value, so that no store seems to change it. */
INLINE void load_as(enum form form, const struct plain plain)
{
    const struct set *set = plain.set;
    for (size_t k = 0, count = set->contacts; k < count; k++) {
        const struct given *given = given_at(form, &plain, k);
        const struct plain_body *a = body_at(form, &plain, given->a),
                                *b = body_at(form, &plain, given->b);
        struct constraint *constraint = constraint_at(form, &plain, k);
        struct contact c = geometry_of(form, given->n, given->arms);
        const struct stiffness stiffness =
            prepare(form, &c, a, b, given->material, compliance_at(&plain, k),
                    velocity_at(form, &c, a, b), plain.bounce_below, plain.simple);
        constraint->a = given->a;
        constraint->b = given->b;
        constraint->j =
            plain.warm ? usable_impulse(&c, &stiffness, given->j) : (struct components){.n = 0};
        memcpy(&constraint->c, &c, contact_bytes(form));
    }
    for (size_t k = 0; plain.driven && k < set->contacts; k++) {
        float surface[CONTACT_IMPULSES - 1];
        read_of_contact(set, k, set_space(set)->surface, CONTACT_IMPULSES - 1, surface);
        drive(&constraint_at(form, &plain, k)->c, surface);
    }
    for (size_t k = 0; plain.kicked && k < set->bodies; k++) {
        float by[BODY_VELOCITIES];
        read_of_body(set, k, set_space(set)->kick, by);
        kick(form, body_at(form, &plain, k), by);
    }
    for (size_t k = 0; plain.warm && k < set->contacts; k++) {
        const struct constraint *c = constraint_at(form, &plain, k);
        push(form, &c->c, c->j, body_at(form, &plain, c->a), body_at(form, &plain, c->b));
    }
}

INLINE void sweep_as(enum form form, const struct plain plain)
{
    for (size_t k = 0, count = plain.set->contacts; k < count; k++) {
        struct constraint *c = constraint_at(form, &plain, k);
        struct plain_body *a = body_at(form, &plain, c->a), *b = body_at(form, &plain, c->b);
        const struct components j = next_impulse(
            form, &c->c, c->j, velocity_to_stop(&plain, k, c, velocity_at(form, &c->c, a, b)));
        push(form, &c->c, difference(j, c->j), a, b);
        c->j = j;
    }
}

/* In place of the sweep. The stiffness is not worth storing for one use. */
static void strike(const struct plain plain)
{
    const enum form form = FORM_GENERAL;
    for (size_t k = 0, count = plain.set->contacts; k < count; k++) {
        struct constraint *c = constraint_at(form, &plain, k);
        struct plain_body *a = body_at(form, &plain, c->a), *b = body_at(form, &plain, c->b);
        const struct components g = velocity_at(form, &c->c, a, b);
        struct contact copy = c->c;
        const struct stiffness stiffness =
            prepare(form, &copy, a, b, given_at(form, &plain, k)->material,
                    compliance_at(&plain, k), g, INFINITY, true);
        c->j = lone_impulse(form, &c->c, &stiffness, g);
        push(form, &c->c, c->j, a, b);
    }
}

/* One pass with nothing stored between, and no work for a pair that is separating. */
INLINE void collide_as(enum form form, const struct plain plain)
{
    for (size_t k = 0, count = plain.set->contacts; k < count; k++) {
        struct given *given = given_at(form, &plain, k);
        struct plain_body *a = body_at(form, &plain, given->a),
                          *b = body_at(form, &plain, given->b);
        struct contact c = geometry_of(form, given->n, given->arms);
        struct components g = velocity_at(form, &c, a, b), j = {.n = 0};
        if (g.n < 0) {
            const struct stiffness stiffness =
                prepare(form, &c, a, b, given->material, no_compliance(), g, INFINITY, true);
            j = lone_impulse(form, &c, &stiffness, g);
            push(form, &c, j, a, b);
        }
        given->j = j;
    }
}

static bool collides_directly(const struct plain *plain)
{
    return plain->pairs && !plain->kicked && !plain->warm && !plain->driven && plain->simple;
}

#define FOR_FORM(function, plain)                                                                  \
    ((plain).form == FORM_ROUND ? function(FORM_ROUND, plain) : function(FORM_GENERAL, plain))

/* A set with no compliance gets loops that do not test for it. */
INLINE struct plain made_rigid(struct plain plain)
{
    plain.compliances = NULL;
    return plain;
}

static void load(struct plain *plain)
{
    if (plain->compliances)
        FOR_FORM(load_as, *plain);
    else if (!collides_directly(plain))
        FOR_FORM(load_as, made_rigid(*plain));
}

/* Apart, or it would disturb the other loop's registers. */
__attribute__((noinline)) static void sweep_with_compliance(const struct plain *plain)
{
    FOR_FORM(sweep_as, *plain);
}

static void sweep(struct plain *plain, int sweeps)
{
    if (collides_directly(plain))
        FOR_FORM(collide_as, *plain);
    else if (plain->strikes)
        strike(*plain);
    else if (plain->compliances)
        for (int k = plain->pairs ? 1 : sweeps; k > 0; k--)
            sweep_with_compliance(plain);
    else
        for (int k = plain->pairs ? 1 : sweeps; k > 0; k--)
            FOR_FORM(sweep_as, made_rigid(*plain));
}

INLINE void store_as(enum form form, const struct plain plain)
{
    for (size_t k = 0, count = plain.set->contacts; k < count; k++)
        given_at(form, &plain, k)->j = constraint_at(form, &plain, k)->j;
}

static void store(struct plain *plain)
{
    if (!collides_directly(plain))
        FOR_FORM(store_as, *plain);
}

INLINE float residual_as(enum form form, const struct plain plain)
{
    float largest = 0;
    for (size_t k = 0; k < plain.set->contacts; k++) {
        const struct constraint *c = constraint_at(form, &plain, k);
        const struct plain_body *a = body_at(form, &plain, c->a), *b = body_at(form, &plain, c->b);
        const struct components u = velocity_to_stop(&plain, k, c, velocity_at(form, &c->c, a, b));
        largest =
            vec_max(residual_at(form, &c->c, c->j, u, compliance_at(&plain, k), a, b), largest);
    }
    return largest;
}

static float residual(const struct plain *plain)
{
    return FOR_FORM(residual_as, *plain);
}

static void put_row(const struct reals *columns, size_t row, const void *floats, size_t count)
{
    float values[MOST_VELOCITIES];
    memcpy(values, floats, count * sizeof *values);
    for (size_t k = 0; k < count; k++)
        reals_put(columns[k], row, values[k]);
}

static void answer(const struct plain *plain, const struct solution *solution)
{
    for (size_t k = 0; k < solution->bodies; k++)
        put_row(solution->velocity, k, body_at(plain->form, plain, k), BODY_VELOCITIES);
    for (size_t k = 0; k < solution->contacts; k++)
        put_row(solution->impulse, k, &given_at(plain->form, plain, k)->j, CONTACT_IMPULSES);
}

const struct plain_loop BY_DIMENSIONS(plain_loop_2d, plain_loop_3d) = {
    create, destroy, restore, load, sweep, store, residual, answer};
