/* The tests that one solution, or its plan, can be put to. Each fills in a finding.
 * The scales, the balance and the cone also take a rank's share, and are then collective. */
#ifndef CAROM_SUITE_VERIFY_CHECKS_H
#define CAROM_SUITE_VERIFY_CHECKS_H

#include "reference.h"

/* No allowance for rounding is more than this share of the speeds that it is on. */
#define MOST_ALLOWANCE 0.01

/* Past this, rounding has had time to grow even in a well-conditioned set. */
enum { FEW_SWEEPS = 8 };

enum mark { MARK_NOT_RUN, MARK_PASS, MARK_FAIL };

struct finding {
    enum mark mark;
    size_t contact; /* the first at fault, or SIZE_MAX */
    char text[400]; /* what failed, or the allowance that a pass needed */
};

__attribute__((format(printf, 4, 5))) void finding_write(struct finding *finding, enum mark mark,
                                                         size_t contact, const char *format, ...);
void finding_pass(struct finding *finding);

#define finding_fail(finding, contact, ...) finding_write(finding, MARK_FAIL, contact, __VA_ARGS__)
/* A pass that missed the plain tolerance. The text gives the miss, and what was allowed for it. */
#define finding_allow(finding, ...) finding_write(finding, MARK_PASS, SIZE_MAX, __VA_ARGS__)

static inline bool needed_allowance(const struct finding *finding)
{
    return finding->mark == MARK_PASS && *finding->text;
}

/* All ranks get the gravest of their findings, with its contact as a row of the whole set. */
void agree_on_finding(const struct set *set, struct finding *finding);

/* What the tolerances of a set depend on. */
struct scales {
    double *arm;          /* each body's longest, which turns its spin into a speed */
    uint32_t *degree;     /* each body's contacts */
    uint32_t most_degree; /* on a body that is not fixed */
};

/* False if out of memory. Release them either way. */
bool scales_measure(struct scales *scales, const struct set *set);
void scales_release(struct scales *scales);

/* Of a tensor, on its diagonal. */
double largest_inverse_inertia(const struct set *set, size_t body);

/* Spin counts as speed at the contact. */
double speed_of(const struct set *set, const double *v, double arm);

/* The speed that an impulse gives its own contact with no body between. */
double yield_speed(const struct set *set, const struct reference_contact *c, struct components j);

/* The most that the set's precision changes a number of that size by. */
double one_rounding(const struct set *set, double size);

/* How much more a step rounds than one of 4 sub-steps does, for each warm start carries the
 * rounding of those before it. */
double substep_rounding(int substeps);

/* How far a few sweeps may be from the reference, as a share of the largest speed. */
double reference_tolerance(enum precision precision, uint32_t most_degree);

/* Before or after, or in a step on the way. A body that touches nothing has no say. */
double largest_speed(const struct set *set, const struct scales *scales,
                     const struct solution *solution);

/* Fills a solution with NaN, so that a row that is skipped cannot pass on an earlier result. */
void fill_with_nan(const struct set *set, const struct solution *solution);

/* "First" is in the order of a sweep, which `colour` gives, or of the rows if that is null. */
void check_bits(const struct set *set, const int32_t *colour, const struct solution *expected,
                const struct solution *solution, struct finding *finding);

/* What sweeps may add to a velocity by rounding it again and again. */
struct drift {
    int sweeps;
    double most; /* as a speed, however many they are */
};

/* Each body's momentum and spin change by its impulses and kick. More drift than that of a few
 * sweeps is an allowance. What is locked or capped must keep to that instead, and what is damped is
 * left to the reference. A local problem's u must be W r + q. False if out of memory. */
bool check_balance(const struct set *set, const struct scales *scales, struct drift drift,
                   const struct solution *solution, struct finding *finding);

/* In 3D, Jt must also lie in the tangent plane. */
void check_cone(const struct set *set, const struct solution *solution, struct finding *finding);

/* No batch holds a body twice, and the colours and manifolds are
 * the reference's. The plan itself is checked, for a conflict between threads may change the bits
 * only now and then. False if out of memory. */
bool check_plan_batches(const struct set *set, const struct reference *reference,
                        const carom_solver *solver, struct finding *finding);

/* SIZE_MAX if it has none. */
size_t first_contact_of(const struct set *set, size_t body);

#endif
