/* Other engines' solvers, given a set's shapes. Each finds its own contacts, unless it has a
 * `solver`. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_H

#ifdef __cplusplus
extern "C" {
#endif

#include <stdbool.h>
#include <stddef.h>

struct set;
struct peer_body;
struct peer_solver;

/* What the library that was linked says of itself. */
struct peer_build {
    char version[32];
    int assertions; /* 1 if they are compiled in, 0 if not, and -1 if that cannot be told */
    int lanes;      /* contacts that its solver takes at a time; 0 if that cannot be told */
};

struct peer {
    const char *name;
    const char *order; /* stands for the schedule in a case's name */
    bool threaded;
    /* It tests all pairs of shapes that lie within this distance, whatever their size. An
     * engine that has such a margin also keeps positions in single precision. */
    double margin;
    struct peer_build (*build)(void);
    /* Null if it fails. The world borrows the set. For a step it has gravity, and the engine's
     * defaults, but no sleep. */
    void *(*create)(const struct set *set, int threads);
    /* Restores the set's state, steps once, and returns the seconds in `sweeps` velocity passes. */
    double (*time_sweeps)(void *world, int sweeps);
    /* The touching pairs that the latest step solved. */
    size_t (*touching)(void *world);
    void (*destroy)(void *world);
    /* Takes the next step, and returns the seconds in its solver. Null if it runs no scenes. */
    double (*time_step)(void *world);
    /* Fills in the place, the angle and the velocities. */
    void (*read_body)(void *world, size_t row, struct peer_body *body);
    /* In place of all the functions from `create` on. Else null. */
    const struct peer_solver *solver;
};

/* Those in this build, then null. */
extern const struct peer *const peer_table[];

/* A body as a peer builds it. A fixed one is a segment, and the rest are discs or boxes. */
enum peer_shape { PEER_SEGMENT, PEER_DISC, PEER_BOX };

struct peer_body {
    enum peer_shape kind;
    double x, y, angle, half_length, radius;
    double vx, vy, omega, mass, inertia;
};

size_t peer_body_count(const struct set *set);
struct peer_body peer_body_at(const struct set *set, size_t row);
double peer_friction(const struct set *set);

/* All 0 unless the set is a step. */
struct peer_scene {
    double dt, gravity_x, gravity_y, restitution;
};

struct peer_scene peer_scene_of(const struct set *set);

/* So short that nothing moves, and every step meets the same contacts. */
#define PEER_TIME_STEP 1e-6f

#ifdef __cplusplus
}
#endif

#endif
