/* The solver's state, which the files of solve/ share. The suite uses internal.h instead. */
#ifndef CAROM_LIB_API_SOLVER_H
#define CAROM_LIB_API_SOLVER_H

#include "lib/columns/error.h"
#include "lib/columns/tables.h"
#include "lib/internal.h"
#include "lib/select/profile.h"

enum source { FROM_DEFAULT, FROM_CALLER, FROM_PROFILE, FROM_KERNEL_VARIABLE, FROM_THREADS_LIMIT };

/* A variant with the reasons for it. */
struct choice {
    struct variant variant;
    bool pairs;
    size_t contacts;
    enum source kernel, schedule, threads;
    const struct schedule *unsuited; /* the one that had to give way to `colour`, or null */
};

struct carom_solver {
    /* What the caller asked for; null and 0 leave the choice to us. */
    struct variant wanted;
    int sweeps, check_every;
    double tolerance;
    float bounce_below;
    unsigned measures;
    void (*watcher)(size_t sweeps, size_t cap);

    struct topology topology;
    int default_threads;
    unsigned cpu_has;                     /* of enum cpu_need */
    const struct kernel *kernel_variable; /* what CAROM_KERNEL names, or null */

    /* Why there is no usable plan, or null. The rest holds only while there is one. */
    const char *stale;
    struct variant chosen;
    enum form form;
    struct plan plan;
    struct schedule_context schedule_context;
    struct network network;
    struct pool pool;

    struct team_report latest_team;
    struct choice latest_choice;
    struct error error;
    char kernel_variable_trouble[400], explanation[1280];
    struct profile profile;
};

/* Fills in what the caller left open, and notes why. The schedule waits until the graph is known.
 */
struct variant choose_for_network(carom_solver *solver, size_t contacts);
struct variant choose_for_pairs(carom_solver *solver, size_t pairs);
bool choose_to_renumber(const carom_solver *solver, const struct variant *variant);
const struct schedule *choose_schedule(carom_solver *solver, const struct variant *variant);

static inline struct team_request team_for(const carom_solver *solver,
                                           const struct variant *variant)
{
    return (struct team_request){variant->threads, variant->placement, &solver->topology};
}

/* Opens both tables of a network, and clears the error. */
carom_status open_network(carom_solver *solver, const carom_bodies *bodies,
                          const carom_contacts *contacts, struct body_table *body_table,
                          struct contact_table *contact_table);

/* An outcome with nothing measured, for the latest team. */
carom_outcome blank_outcome(const carom_solver *solver, const struct kernel *kernel,
                            const char *schedule);
/* Copies as much as this release knows, and leaves the caller's size. `to` may be null. */
void deliver_outcome(carom_outcome *to, const carom_outcome *from);

/* Along an axis that cannot move, a body has no energy that a solve could change. */
static inline double kinetic_energy(double vx, double vy, double w, double m, double i)
{
    return (m > 0 ? (vx * vx + vy * vy) / (2 * m) : 0) + (i > 0 ? w * w / (2 * i) : 0);
}

#endif
