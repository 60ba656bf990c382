/* Chooses a variant, and remembers why. */
#ifndef CAROM_LIB_SELECT_SELECTOR_H
#define CAROM_LIB_SELECT_SELECTOR_H

#include "lib/kind/kind.h"
#include "lib/schedule/schedule.h"
#include "profile.h"

enum source { FROM_DEFAULT, FROM_CALLER, FROM_PROFILE, FROM_KERNEL_VARIABLE, FROM_THREADS_LIMIT };

struct request {
    enum work work;
    size_t contacts;
    struct demand demand;
    bool is_shuffled;
    int sweeps;
};

/* A variant with the reasons for it. */
struct choice {
    struct variant variant;
    struct request request;
    bool is_alone; /* the next call will probably get no thread but the caller's */
    enum source kernel, schedule, threads;
    const struct schedule *unsuited; /* the one that had to give way to `colour`, or null */
};

struct selector {
    struct variant wanted; /* what the caller asked for; null and 0 leave the choice to us */
    struct topology topology;
    int default_threads;    /* the executor's */
    bool pool_was_idle;     /* the caller's pool was last asked for threads, and lent none */
    struct backoff backoff; /* of OpenMP's threads, unless the caller named their count */
    unsigned cpu_runs_well; /* of enum cpu_need */
    const struct kernel *kernel_variable; /* what CAROM_KERNEL names, or null */
    struct choice latest_choice;
    char kernel_variable_trouble[400], explanation[1280];
    struct profile profile;
};

/* These fill in what the caller left open. The last three wait until the graph is known. */
struct variant choose_for_network(struct selector *selector, struct request request);
struct variant choose_for_persistent(struct selector *selector, struct request request,
                                     size_t bodies);
struct variant choose_for_local(struct selector *selector, struct request request, size_t colours,
                                size_t blocks);
struct variant choose_for_pairs(struct selector *selector, size_t pairs, struct demand demand);
struct locality choose_locality(const struct selector *selector, const struct plan *plan);
const struct schedule *choose_schedule(struct selector *selector, const struct plan *plan);
const struct kernel *choose_final_kernel(struct selector *selector, const struct plan *plan);

/* The one that is nearest the latest request, or null. */
const struct profile_choice *profile_row_for(const struct selector *selector);

/* What the latest choice was, and where each part of it came from. */
const char *explain_choice(struct selector *selector);

#endif
