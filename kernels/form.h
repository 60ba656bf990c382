#ifndef CAROM_KERNELS_FORM_H
#define CAROM_KERNELS_FORM_H

/* The law has a leaner form for a point that is given by two radii than for one with two arms. */
enum form { FORM_ROUND, FORM_GENERAL };

#endif
