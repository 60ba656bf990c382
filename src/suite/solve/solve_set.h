/* Hands a set to the library, and puts the library's errors in the terms of the set's files.
 * Where the set is a rank's share, the calls that plan, solve or describe an error are collective.
 */
#ifndef CAROM_SUITE_SOLVE_SOLVE_SET_H
#define CAROM_SUITE_SOLVE_SOLVE_SET_H

#include "lib/internal.h"
#include "suite/set/set.h"
#include "suite/util/failure.h"

/* Settings in which nothing is given yet. */
struct settings open_settings(void);

/* What is given, then what the set was captured with, then the defaults. A tolerance of either
 * kind replaces both of a capture's. The set may be null. */
struct settings settings_for(struct settings given, const struct set *set);

/* The same, but a tolerance that is given makes momentum the default for a solve. A capture keeps
 * its own method, which is Gauss-Seidel if it names none. */
struct settings settings_to_converge(struct settings given, const struct set *set);

/* As settings_for, for work that is timed or checked sweep by sweep. Unless the sweeps are given, a
 * tolerance becomes the count of them that it takes on this set. */
bool fixed_settings_for(carom_solver *solver, struct settings given, const struct set *set,
                        struct settings *settings, struct failure *failure);

/* Makes the solver one of these ranks', for their shares. With null it stays alone. */
bool solver_join(carom_solver *solver, struct ranks *ranks, struct failure *failure);

/* A barrier that does not spin, for while one rank works. It makes no agreement. */
static inline void sleep_until_all(struct ranks *ranks)
{
    if (ranks)
        ranks->transport->sleep_until_all(ranks->transport);
}

/* A set's columns, with a solution as the outputs. Pairs use `bodies` for side a. */
struct view {
    carom_bodies bodies, other_side;
    carom_contacts contacts;
    carom_local_problem local; /* in place of all those, if the set is one */
};

/* With `in_place` the velocities are read from the solution too. */
void view_open(struct view *view, const struct set *set, const struct solution *solution,
               bool in_place);

/* Sets the options of the problem. */
carom_status use_settings(carom_solver *solver, const struct set *set, struct settings settings);

/* Sets those and the variant, and plans if its procedure has a plan. */
carom_status plan_set(carom_solver *solver, const struct set *set, const struct view *view,
                      struct settings settings, struct variant variant);
carom_status solve_planned_set(carom_solver *solver, const struct set *set, const struct view *view,
                               carom_outcome *outcome);

/* Always false, like FAIL. */
static inline bool set_out_of_memory(const struct set *set, struct failure *failure)
{
    return FAIL(failure, "%s: out of memory", set->label);
}

/* Always false: describes the solver's latest error. */
bool solver_failed(const carom_solver *solver, const struct set *set, struct failure *failure);

/* All of the above. The outcome may be null. */
bool solve_set(carom_solver *solver, const struct set *set, struct settings settings,
               struct variant variant, const struct solution *solution, carom_outcome *outcome,
               struct failure *failure);

/* Whether the library accepts every row. */
bool library_accepts(const struct set *set, struct failure *failure);

/* Whether it accepts the colours, if the ordering is `given`. The reference takes them on trust. */
bool library_takes_colours(const struct set *set, struct settings settings,
                           struct failure *failure);

#endif
