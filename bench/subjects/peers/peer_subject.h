#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_SUBJECT_H

#include "bench/subjects/subject.h"
#include "peer.h"
#include "peer_solver.h"

struct subject peer_subject(const struct peer *peer, const struct set *set, int threads);

/* For a peer that has a `solver`, in the stage `converge`. */
struct subject solver_subject(const struct peer *peer);

#endif
