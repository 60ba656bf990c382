/* The baseline: the loop that a good engineer would write first. Arrays of structs, input order,
 * no plan, single precision, and no test of its input. */
#ifndef CAROM_BENCH_SUBJECTS_PLAIN_H
#define CAROM_BENCH_SUBJECTS_PLAIN_H

#include "suite/set/set.h"

struct plain;

/* Copies the set, which it also borrows, and rounds any doubles. Null if out of memory. */
struct plain *plain_create(const struct set *set, float bounce_below);
void plain_destroy(struct plain *plain);

/* Back to the set's own velocities and warm start. */
void plain_restore(struct plain *plain);

/* A network's stages. For pairs the sweep does everything, once. */
void plain_load(struct plain *plain);
void plain_sweep(struct plain *plain, int sweeps);
void plain_store(struct plain *plain);

float plain_residual(const struct plain *plain);
void plain_export(const struct plain *plain, const struct solution *solution);

#endif
