#ifndef CAROM_BENCH_PEERS_CONTENDER_H
#define CAROM_BENCH_PEERS_CONTENDER_H

#include "bench/contender.h"
#include "peer.h"

struct contender peer_contender(const struct peer *peer, int threads);

#endif
