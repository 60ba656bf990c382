/* Cross-validation: holds variants to the scalar kernel's bits and to the law, or to a tolerance.
 */
#ifndef CAROM_SUITE_VERIFY_VERIFY_H
#define CAROM_SUITE_VERIFY_VERIFY_H

#include "agreement.h"

enum check { CHECK_BITS, CHECK_BALANCE, CHECK_CONE, CHECK_REFERENCE, CHECK_ANSWER, CHECKS };

/* By bits are the checks of the bits and the reference. Both ways have the cone and the balance. */
enum verify_by { BY_BITS, BY_ANSWER, BY_BOTH };

extern const char *const check_names[CHECKS];

struct verdict {
    struct finding findings[CHECKS]; /* a fault in the plan counts under bits */
    struct agreement agreement;
    struct answer answer;
    uint64_t checksum;
    carom_outcome outcome; /* says what really ran */
};

/* The first check that failed, or CHECKS. */
enum check verdict_fault(const struct verdict *verdict);

/* Such as "bits: contact 17: jn is ...". */
void verdict_describe(const struct verdict *verdict, enum check check, char *buffer, size_t size);

/* The one whose bits the others must have. */
struct variant scalar_variant(void);

/* What one set's variants are checked against. It borrows the set and the solver. */
struct verifier {
    const struct set *set;
    carom_solver *solver;
    struct settings settings;
    enum verify_by by;
    struct scales scales;
    struct reference reference;
    struct solution expected, found;
    struct verdict of_expected;
};

/* These return false only if they could not check, as when memory runs out. Close either way. */
bool verifier_open(struct verifier *verifier, carom_solver *solver, const struct set *set,
                   struct settings settings, struct failure *failure);
/* The same, but not only by bits. A step has no answer to judge. */
bool verifier_open_by(struct verifier *verifier, enum verify_by by, carom_solver *solver,
                      const struct set *set, struct settings settings, struct failure *failure);
bool verify_variant(struct verifier *verifier, struct variant variant, struct verdict *verdict,
                    struct failure *failure);
/* For a solver that goes through the contacts in input order, and so has other bits. Not for a
 * step. */
bool verify_input_order(struct verifier *verifier, struct solver_under_test tested,
                        struct verdict *verdict, struct failure *failure);
void verifier_close(struct verifier *verifier);

#endif
