/* What the peers and their test use of Siconos Numerics, in 4.4 and later. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_SICONOS_NUMERICS_H
#define CAROM_BENCH_SUBJECTS_PEERS_SICONOS_NUMERICS_H

#include <FrictionContactProblem.h>
#if __has_include(<FrictionContact_options.h>)
#include <FrictionContact_options.h>
#define SICONOS_HAS_EXACT_IPM 1
#else
#include <Friction_cst.h>
#define SICONOS_HAS_EXACT_IPM 0
#endif
#include <NonSmoothDrivers.h>
#include <NumericsMatrix.h>
#include <SolverOptions.h>
#include <SparseBlockMatrix.h>

#endif
