/* The plug-ins that are built in, and what those that find their own contacts share. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_H

#include "bench/subjects/plugins/plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Those in this build, then null. */
extern const struct plugin *const peer_table[];

/* The interface of an engine, whose file has functions of these names. */
#define ENGINE_API(name, takes, traits)                                                            \
    {                                                                                              \
        sizeof(carom_plugin), CAROM_PLUGIN_VERSION, name, takes,                                   \
            (traits) | CAROM_PLUGIN_ANY_SCENE, CAROM_DOUBLE, open_world, restore, solve, answer,   \
            destroy, touching, seconds                                                             \
    }

/* A body as an engine builds it, with the shapes of carom_plugin.h. In 3D a plane becomes a fixed
 * box, whose top face lies in it under all the bodies. */
struct peer_body {
    double place[3], v[3];
    double angle, spin;       /* in 2D */
    double turn[4], omega[3]; /* in 3D; the quaternion's w comes last */
    double radius, half_edges[3];
    double mass, inertia[3]; /* about its own axes; 0 if it is fixed */
    bool is_driven;
};

struct peer_body peer_body_at(const carom_plugin_set *set, size_t row);

/* Its place, angle and velocities alone, which costs far less. */
struct peer_body peer_motion_at(const carom_plugin_set *set, size_t row);

/* Answers with its velocities, and in a step with its place, and its angle or turn. */
void peer_put_motion(const carom_plugin_set *set, size_t row, struct peer_body body);

/* Gives each driven wall the velocity that it has after that many steps. */
void peer_drive_walls(const carom_plugin_set *set, size_t steps,
                      void (*drive)(void *world, size_t row, double vx, double vy), void *world);

/* Why an engine should not be given the set, or null. It tests all pairs of shapes that lie within
 * the margin, whatever their size. One that has a margin keeps positions in single precision. */
const char *peer_obstacle(const carom_plugin_set *set, double margin);

/* So short that nothing moves, and every step meets the same contacts. */
#define PEER_TIME_STEP 1e-6f

#ifdef __cplusplus
}
#endif

#endif
