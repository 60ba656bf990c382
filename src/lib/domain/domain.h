/* A rank's place among the others. */
#ifndef CAROM_LIB_DOMAIN_DOMAIN_H
#define CAROM_LIB_DOMAIN_DOMAIN_H

#include "agreement.h"
#include "boundary.h"
#include "migration.h"

struct domain {
    struct ranks ranks;
    struct sharing sharing;
    struct migration migration;
    struct boundary boundary;
    struct pool copies;
    struct error_names error_names;
};

/* The first two must run in the solver's floating-point mode. */

/* Collective. Finds who shares what, and turns the caller's contacts into those that this rank
 * solves. */
carom_status domain_plan(struct domain *domain, const struct body_table *bodies,
                         struct contact_table *contacts, struct error *error);

/* Refuses a contact that is given twice, among those of a plan that is coloured. */
carom_status domain_check_contacts(struct domain *domain, struct plan *plan,
                                   const struct contact_table *contacts, struct error *error);

void domain_release(struct domain *domain);

#endif
