/* The plug-ins that are built in, and what those that find their own contacts share. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_H

#include "bench/subjects/plugins/plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Those in this build, then null. */
extern const struct plugin *const peer_table[];

/* A body as an engine builds it. */
enum peer_shape { PEER_SEGMENT, PEER_DISC, PEER_BOX };

struct peer_body {
    enum peer_shape kind;
    double x, y, angle, half_length, radius;
    double vx, vy, omega, mass, inertia;
};

struct peer_body peer_body_at(const carom_plugin_set *set, size_t row);

/* Answers with its place, its angle and its velocities. */
void peer_put_body(const carom_plugin_set *set, size_t row, struct peer_body body);

/* The same in 3D. A plane becomes a fixed box, whose top face lies in it under all the bodies. */
struct peer_solid {
    double radius, half_edges[3]; /* the radius is 0 for a box */
    double place[3], turn[4];     /* the quaternion's w comes last */
    double v[3], omega[3];
    double mass, inertia[3]; /* about its own axes */
};

struct peer_solid peer_solid_at(const carom_plugin_set *set, size_t row);

/* Its v and omega alone, which costs far less. */
struct peer_solid peer_motion_at(const carom_plugin_set *set, size_t row);

/* Answers with its velocities, and in a step with its place. */
void peer_put_motion(const carom_plugin_set *set, size_t row, struct peer_solid solid);

/* Why an engine should not be given the set, or null. It tests all pairs of shapes that lie within
 * the margin, whatever their size. One that has a margin keeps positions in single precision. */
const char *peer_obstacle(const carom_plugin_set *set, double margin);

/* So short that nothing moves, and every step meets the same contacts. */
#define PEER_TIME_STEP 1e-6f

#ifdef __cplusplus
}
#endif

#endif
