/* What the suite may use beyond carom.h: the names of things, the machine, and a few calls. It
 * shows nothing of a plan, a state or a kernel's loops. Not installed, and not promised. */
#ifndef CAROM_LIB_INTERNAL_H
#define CAROM_LIB_INTERNAL_H

#include "columns/inertia.h"
#include "columns/names.h"
#include "columns/reals.h"
#include "kind/kind.h"
#include "machine/affinity.h"
#include "machine/cgroup.h"
#include "machine/cpu.h"
#include "machine/memory.h"
#include "method/names.h"
#include "method/step_options.h"
#include "method/stop_test.h"
#include "ranks/ranks.h"
#include "select/orderings.h"
#include "select/profile.h"
#include "state/contact_terms.h"
#include "threads/team.h"

/* Sets all options of speed at once. The kernel and schedule need not be in the tables. */
void solver_use(carom_solver *solver, struct variant variant);

struct variant solver_wanted(const carom_solver *solver);

/* What the latest carom_plan or carom_solve_pairs settled on. */
struct variant solver_chosen(const carom_solver *solver);

/* Why CAROM_KERNEL is ignored, and why the profile is; null where there is no such trouble. */
const char *solver_kernel_variable_trouble(const carom_solver *solver);
const char *solver_profile_trouble(const carom_solver *solver);

/* Leaves the built-in defaults, whatever CAROM_KERNEL and CAROM_PROFILE say. */
void solver_ignore_environment(carom_solver *solver);

/* These three describe the latest plan. A manifold's points have one slot and one colour.
 * A local problem shows its colours only as batches. */
struct planned_row {
    uint32_t slot;
    uint8_t colour, point;
};

/* Returns the count of slots. */
size_t solver_planned_rows(const carom_solver *solver, struct planned_row *rows);
void solver_colour_sizes(const carom_solver *solver, size_t sizes[COLOURS + 1]);
/* From index 0 until false, the slots whose contacts may run at once. */
bool solver_batch(const carom_solver *solver, size_t index, struct range *slots);

/* In an open step, that row's gap as the latest relaxation found it. */
double solver_gap(const carom_solver *solver, size_t row);

const struct topology *solver_topology(const carom_solver *solver);
struct team_report solver_latest_team(const carom_solver *solver);
/* By the latest plan, its scratch space included. */
size_t solver_bytes_in_use(const carom_solver *solver);

/* Since the solver was given its transport. */
struct traffic solver_traffic(const carom_solver *solver);

/* Has the calling thread ask that after every few sweeps of a solve, and at least every 64. Once it
 * is true, the solve ends as if its cap had been the sweeps so far. Null ends that. */
void solver_stop_when(carom_solver *solver, stop_test *is_due, void *context);

/* Of what persists, or 0 before a reset. */
int solver_dimensions(const carom_solver *solver);
/* While it is on, the calls that add, set and remove make their checks, and change nothing. */
void solver_rehearse(carom_solver *solver, bool on);
/* A persistent manifold's, up to OVERFLOW_COLOUR. It is -1 if it has no points. All that lack
 * one take theirs now. */
int solver_colour_of(carom_solver *solver, carom_handle manifold);
/* Gives a new manifold that colour now, or another if it is taken. */
void solver_give_colour(carom_solver *solver, carom_handle manifold, int colour);

enum stage { STAGE_LOAD = 1, STAGE_SWEEP = 2, STAGE_STORE = 4, STAGE_ALL = 7 };

/* carom_solve, in pieces that can be timed. Call them in order, with the same arguments. */
carom_status solver_run_stages(carom_solver *solver, const carom_bodies *bodies,
                               const carom_contacts *contacts, unsigned stages,
                               carom_outcome *outcome);
carom_status solver_run_local_stages(carom_solver *solver, const carom_local_problem *problem,
                                     unsigned stages, carom_outcome *outcome);

#endif
