#ifndef CAROM_KERNELS_TERMS_H
#define CAROM_KERNELS_TERMS_H

#include <stdbool.h>

/* The terms of the law at one contact, before a solve. In 3D, gt and the coupling are lengths. */
struct contact_terms {
    double gn, gt, kn, kt, coupling;
    bool bounces, has_unit_normal;
};

#endif
