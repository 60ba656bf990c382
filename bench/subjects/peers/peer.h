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

/* Why an engine should not be given the set, or null. It tests all pairs of shapes that lie within
 * the margin, whatever their size. One that has a margin keeps positions in single precision. */
const char *peer_obstacle(const carom_plugin_set *set, double margin);

/* So short that nothing moves, and every step meets the same contacts. */
#define PEER_TIME_STEP 1e-6f

#ifdef __cplusplus
}
#endif

#endif
