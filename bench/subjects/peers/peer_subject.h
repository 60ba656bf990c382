#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_SUBJECT_H

#include "bench/subjects/subject.h"
#include "peer.h"

struct contender peer_contender(const struct peer *peer, int threads);

#endif
