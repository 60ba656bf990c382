/* A stretch of a moving scene, recorded once, so that any variant can take the same steps with no
 * collision detection between them. */
#ifndef CAROM_BENCH_SUBJECTS_REPLAY_H
#define CAROM_BENCH_SUBJECTS_REPLAY_H

#include "stopwatch.h"
#include "suite/util/failure.h"

struct changes;
struct world;

struct recording {
    void *snapshot; /* from before its first step */
    size_t snapshot_bytes;
    double dt;
    struct changes *changes; /* that followed each step */
    size_t steps;
    size_t timed; /* the last steps. Those before them lay the solver out, and fill the caches. */
    size_t body_count;
    carom_handle *bodies;
    carom_body_state_3d *states; /* as the latest step, recorded or replayed, left them */
    uint64_t checksum;           /* of those, when the recording ended */
};

/* For a world that is about to take that many steps. Release the recording either way. */
bool recording_begin(struct recording *recording, const struct world *world, size_t steps,
                     size_t timed, struct failure *failure);
/* After each of them. It takes the world's changes away. */
void recording_add(struct recording *recording, struct world *world);
void recording_release(struct recording *recording);

/* The shares of the manifolds that a timed step hands over, on average. */
struct turnover {
    double added, removed, set;
};

struct turnover recording_turnover(const struct recording *recording);

struct replay {
    double seconds, waited_seconds; /* means of the timed steps; the second is of all threads */
    uint64_t checksum;
    carom_outcome outcome; /* of the last step */
};

/* With the solver's present options. The clock runs while it advances, reads every body back, and
 * hands the changes over. As in an engine, all the step's threads share the reading and setting. */
carom_status recording_replay(const struct recording *recording, carom_solver *solver,
                              struct stopwatch *watch, struct replay *replay);

#endif
