/* Lets the suite show the law's working without a copy of the law. */
#ifndef CAROM_LIB_COLUMNS_CONTACT_TERMS_H
#define CAROM_LIB_COLUMNS_CONTACT_TERMS_H

#include "kernels/real.h"

#include <carom.h>

#include <stdbool.h>

/* The terms of the law at one contact of a valid network, in the kernels' own rounding. */
struct contact_terms {
    real gn, gt, kn, kt, coupling;
    bool bounces;
};

struct contact_terms contact_terms(const carom_bodies *bodies, const carom_contacts *contacts,
                                   size_t row, real bounce_below);

#endif
