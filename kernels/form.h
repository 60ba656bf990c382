#ifndef CAROM_KERNELS_FORM_H
#define CAROM_KERNELS_FORM_H

/* A round contact gives two radii, and has leaner loops than a general one, which gives two arms.
 * A manifold is one or two general contacts, its points, that share their bodies and normal. */
enum form { FORM_ROUND, FORM_GENERAL, FORM_MANIFOLD, FORM_COUNT };

#endif
