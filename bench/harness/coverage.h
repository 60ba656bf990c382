/* Which cases `run` times. Every stage, count of threads and placement of every kernel would take
 * many minutes, so the widest kernels stand for the rest. No timing decides which: two runs on one
 * machine have the same cases, and can be compared. */
#ifndef CAROM_BENCH_HARNESS_COVERAGE_H
#define CAROM_BENCH_HARNESS_COVERAGE_H

#include "bench/subjects/subject.h"
#include "suite/solve/selection.h"

enum coverage {
    COVER_EVERYTHING,
    /* The ranked variants, the baseline and the user's plug-ins, in the stages sweep, solve and
       total. */
    COVER_RANKING,
    /* The same, but a narrow kernel has only the last two, by which it is ranked. */
    COVER_BRIEF_RANKING,
    /* Sweeps alone: theirs, the peers', and the widest kernel's at every count of threads and
     * placement. The limits too. A large set has no peers and no narrow kernels. */
    COVER_SWEEPS,
    /* The ranking, the sweeps, and every stage of the widest kernel, the baseline and those
       plug-ins. */
    COVER_REPORT
};

/* With none, the subject is left out. `ranked` is complete, or null to cover everything.
 * Short of everything, a step has its own stage alone, for the ranked variants and the peers.
 * Those also have the stage `converge`, narrow kernels aside. */
unsigned covered_stages(enum coverage coverage, const struct selection *ranked,
                        const struct set *set, const struct subject *subject);

#endif
