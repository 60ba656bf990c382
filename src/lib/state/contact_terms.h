/* Lets the suite show the law's working without a copy of the law. */
#ifndef CAROM_LIB_STATE_CONTACT_TERMS_H
#define CAROM_LIB_STATE_CONTACT_TERMS_H

#include "kernels/terms.h"

#include <carom.h>

/* For one contact of a valid network, in the kernels' own rounding at the precision of `nx`. */
struct contact_terms contact_terms(const carom_bodies *bodies, const carom_contacts *contacts,
                                   size_t row, double bounce_below);

#endif
