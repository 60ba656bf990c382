/* It takes the law from the kernels, so it is branch-free, and as lean for round contacts as they
 * are. Its structs hold only what the set uses. */
#include "kernels/isa/scalar.h"

#include "plain.h"

#include "kernels/law/rigid_2d.h"
#include "lib/internal.h"

#include <stdlib.h>
#include <string.h>

struct plain_body {
    struct body motion;
    float i;
};

/* The caller's contact. A round one ends after its two radii. */
struct given {
    uint32_t a, b;
    struct components j;
    struct material material;
    float nx, ny, arms[4];
};

/* The solver's contact. A round one ends before `c.an`. */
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
    struct plain_body *bodies;
    char *given, *constraints;
};

INLINE struct given *given_at(enum form form, const struct plain *plain, size_t k)
{
    return (struct given *)(plain->given + k * (sizeof(struct given) -
                                                (form == FORM_ROUND ? 2 * sizeof(float) : 0)));
}

INLINE struct constraint *constraint_at(enum form form, const struct plain *plain, size_t k)
{
    return (struct constraint *)(plain->constraints + k * (form == FORM_ROUND
                                                               ? offsetof(struct constraint, c.an)
                                                               : sizeof(struct constraint)));
}

void plain_restore(struct plain *plain)
{
    const struct set *set = plain->set;
    for (size_t k = 0; k < set->bodies; k++)
        plain->bodies[k] = (struct plain_body){{(float)set_body_value(set, BODY_VX, k),
                                                (float)set_body_value(set, BODY_VY, k),
                                                (float)set_body_value(set, BODY_OMEGA, k),
                                                (float)set_body_value(set, BODY_INV_MASS, k)},
                                               (float)set_body_value(set, BODY_INV_INERTIA, k)};
    for (size_t k = 0; plain->warm && k < set->contacts; k++)
        given_at(plain->form, plain, k)->j =
            (struct components){(float)set_contact_value(set, CONTACT_JN, k),
                                (float)set_contact_value(set, CONTACT_JT, k)};
}

static void copy_contact(const struct plain *plain, size_t k)
{
    const struct set *set = plain->set;
    struct given *given = given_at(plain->form, plain, k);
    float value[RIGID_CONTACT_COLUMNS];
    for (enum contact_column column = 0; column <= CONTACT_JT; column++)
        value[column] = (float)set_contact_value(set, column, k);
    given->a = set->a[k];
    given->b = set->b[k];
    given->nx = value[CONTACT_NX];
    given->ny = value[CONTACT_NY];
    given->material = (struct material){value[CONTACT_FRICTION], value[CONTACT_RESTITUTION],
                                        value[CONTACT_TANGENTIAL_RESTITUTION], value[CONTACT_BIAS]};
    bool round = plain->form == FORM_ROUND;
    memcpy(given->arms, value + (round ? CONTACT_RA : CONTACT_RAX),
           (round ? 2 : 4) * sizeof(float));
}

struct plain *plain_create(const struct set *set, float bounce_below)
{
    struct plain *plain = malloc(sizeof *plain);
    if (!plain)
        return NULL;
    *plain = (struct plain){
        .set = set,
        .form = set_is_general(set) ? FORM_GENERAL : FORM_ROUND,
        .bounce_below = bounce_below,
        .kicked = reals_present(set->body[BODY_KICK_X]) || reals_present(set->body[BODY_KICK_Y]) ||
                  reals_present(set->body[BODY_KICK_OMEGA]),
        .warm = reals_present(set->contact[CONTACT_JN]) || reals_present(set->contact[CONTACT_JT]),
        .driven = reals_present(set->contact[CONTACT_SURFACE_SPEED]),
        .simple = !reals_present(set->contact[CONTACT_BIAS]) &&
                  !reals_present(set->contact[CONTACT_TANGENTIAL_RESTITUTION]) &&
                  bounce_below == INFINITY,
        .bodies = memory_allocate(set->bodies * sizeof *plain->bodies),
        .given = memory_allocate((set->contacts + 1) * sizeof(struct given)),
        .constraints = memory_allocate((set->contacts + 1) * sizeof(struct constraint)),
    };
    if (!plain->bodies || !plain->given || !plain->constraints) {
        plain_destroy(plain);
        return NULL;
    }
    for (size_t k = 0; k < set->contacts; k++)
        copy_contact(plain, k);
    plain_restore(plain);
    return plain;
}

void plain_destroy(struct plain *plain)
{
    if (!plain)
        return;
    free(plain->bodies);
    free(plain->given);
    free(plain->constraints);
    free(plain);
}

INLINE struct contact geometry_of(enum form form, const struct given *g)
{
    return form == FORM_ROUND
               ? round_geometry(g->nx, g->ny, g->arms[0], g->arms[1])
               : general_geometry(g->nx, g->ny, g->arms[0], g->arms[1], g->arms[2], g->arms[3]);
}

INLINE void load(enum form form, const struct plain *plain)
{
    const struct set *set = plain->set;
    struct plain_body *bodies = plain->bodies;
    for (size_t k = 0; k < set->contacts; k++) {
        const struct given *given = given_at(form, plain, k);
        const struct plain_body a = bodies[given->a], b = bodies[given->b];
        struct constraint *constraint = constraint_at(form, plain, k);
        struct contact c = geometry_of(form, given);
        struct stiffness stiffness =
            set_masses(form, &c, a.motion.m, a.i, b.motion.m, b.i, given->material.friction);
        set_offsets(&c, given->material, relative_velocity(form, &c, a.motion, b.motion),
                    plain->bounce_below, plain->simple);
        constraint->a = given->a;
        constraint->b = given->b;
        constraint->j = plain->warm ? warm_impulse(stiffness, given->j) : (struct components){0, 0};
        memcpy(&constraint->c, &c, form == FORM_ROUND ? offsetof(struct contact, an) : sizeof c);
    }
    for (size_t k = 0; plain->driven && k < set->contacts; k++)
        drive_surface(&constraint_at(form, plain, k)->c,
                      (float)set_contact_value(set, CONTACT_SURFACE_SPEED, k));
    for (size_t k = 0; plain->kicked && k < set->bodies; k++)
        bodies[k].motion =
            kicked(bodies[k].motion, bodies[k].i, (float)set_body_value(set, BODY_KICK_X, k),
                   (float)set_body_value(set, BODY_KICK_Y, k),
                   (float)set_body_value(set, BODY_KICK_OMEGA, k));
    for (size_t k = 0; plain->warm && k < set->contacts; k++) {
        const struct constraint *c = constraint_at(form, plain, k);
        apply(form, &c->c, c->j, &bodies[c->a].motion, &bodies[c->b].motion);
    }
}

INLINE void set_velocity(struct plain_body *body, struct body motion)
{
    body->motion.vx = motion.vx;
    body->motion.vy = motion.vy;
    body->motion.w = motion.w;
}

INLINE void sweep(enum form form, const struct plain *plain)
{
    struct plain_body *bodies = plain->bodies;
    for (size_t k = 0, count = plain->set->contacts; k < count; k++) {
        struct constraint *c = constraint_at(form, plain, k);
        struct body a = bodies[c->a].motion, b = bodies[c->b].motion;
        c->j = update(form, &c->c, c->j, relative_velocity(form, &c->c, a, b), &a, &b);
        set_velocity(&bodies[c->a], a);
        set_velocity(&bodies[c->b], b);
    }
}

/* One pass with nothing stored between, and no work for a pair that is separating. */
INLINE void collide(enum form form, const struct plain *plain)
{
    struct plain_body *bodies = plain->bodies;
    for (size_t k = 0, count = plain->set->contacts; k < count; k++) {
        struct given *given = given_at(form, plain, k);
        struct plain_body *first = &bodies[given->a], *second = &bodies[given->b];
        struct body a = first->motion, b = second->motion;
        struct contact c = geometry_of(form, given);
        struct components g = relative_velocity(form, &c, a, b), j = {0, 0};
        if (g.n < 0) {
            set_masses(form, &c, a.m, first->i, b.m, second->i, given->material.friction);
            set_offsets(&c, given->material, g, plain->bounce_below, true);
            j = update(form, &c, j, g, &a, &b);
            set_velocity(first, a);
            set_velocity(second, b);
        }
        given->j = j;
    }
}

static bool collides_directly(const struct plain *plain)
{
    return plain->set->pair_step && !plain->kicked && !plain->warm && !plain->driven &&
           plain->simple;
}

#define FOR_FORM(function, plain)                                                                  \
    ((plain)->form == FORM_ROUND ? function(FORM_ROUND, plain) : function(FORM_GENERAL, plain))

void plain_load(struct plain *plain)
{
    if (!collides_directly(plain))
        FOR_FORM(load, plain);
}

void plain_sweep(struct plain *plain, int sweeps)
{
    if (collides_directly(plain))
        FOR_FORM(collide, plain);
    else
        for (int k = plain->set->pair_step ? 1 : sweeps; k > 0; k--)
            FOR_FORM(sweep, plain);
}

INLINE void store(enum form form, const struct plain *plain)
{
    for (size_t k = 0, count = plain->set->contacts; k < count; k++)
        given_at(form, plain, k)->j = constraint_at(form, plain, k)->j;
}

void plain_store(struct plain *plain)
{
    if (!collides_directly(plain))
        FOR_FORM(store, plain);
}

INLINE float largest_residual(enum form form, const struct plain *plain)
{
    float largest = 0;
    for (size_t k = 0; k < plain->set->contacts; k++) {
        const struct constraint *c = constraint_at(form, plain, k);
        largest = vec_max(residual_of(correction_of(form, &c->c, c->j, plain->bodies[c->a].motion,
                                                    plain->bodies[c->b].motion)),
                          largest);
    }
    return largest;
}

float plain_residual(const struct plain *plain)
{
    return FOR_FORM(largest_residual, plain);
}

void plain_export(const struct plain *plain, const struct solution *solution)
{
    for (size_t k = 0; k < solution->bodies; k++) {
        reals_put(solution->velocity[BODY_VX], k, plain->bodies[k].motion.vx);
        reals_put(solution->velocity[BODY_VY], k, plain->bodies[k].motion.vy);
        reals_put(solution->velocity[BODY_OMEGA], k, plain->bodies[k].motion.w);
    }
    for (size_t k = 0; k < solution->contacts; k++) {
        reals_put(solution->impulse[0], k, given_at(plain->form, plain, k)->j.n);
        reals_put(solution->impulse[1], k, given_at(plain->form, plain, k)->j.t);
    }
}
