/* What a kind's passes define for the loops.
 *
 *   STAGES               how many pieces resolve_contacts is called in, in order
 *   WORKING              how many vectors an update carries from one phase to the next
 *   OVERLAPPED_UPDATES   a bit for each that repays the longer code to overlap neighbouring blocks
 */
#ifndef CAROM_KERNELS_PASSES_PASSES_H
#define CAROM_KERNELS_PASSES_PASSES_H

#include "../model/model.h"

/* For a loop over points with a long body. Four copies of it are no faster, and slow the build. */
#if POINTS <= 2
#define UNROLL_FEW_POINTS _Pragma("GCC unroll 2")
#else
#define UNROLL_FEW_POINTS
#endif

/* An update has three phases, so that the loops can overlap those of neighbouring blocks. The
 * first only reads, the second changes the impulses, and the third changes the bodies. Between
 * them they cover all the points of a manifold. */
INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working);
INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working);
INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b);

#endif
