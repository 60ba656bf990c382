/* Carom on MPI: one set over many ranks, with the bits of one process under the ordering "hashed".
 * Link libcarom-mpi beside libcarom.
 * SPDX-License-Identifier: MIT */
#ifndef CAROM_MPI_H
#define CAROM_MPI_H

#include <carom.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All ranks of the communicator call this, each with its own solver. From then on carom_plan,
 * carom_solve, carom_step and carom_destroy are collective, and MPI_COMM_NULL ends that.
 *
 * - Each rank gives its own contacts, and at least the bodies that they touch. A contact is given
 *   once, on any rank, and its a and b are rows of that rank's bodies.
 * - Each body has an `id`, which is the same on every rank that has a copy of it. Copies must have
 *   the same values, and all get the result.
 * - Ranks must set the same options of the problem, and those that have rows must give the same
 *   columns. The options of speed may differ.
 * - If a call fails on one rank, it fails on all with the same error, and writes nothing.
 *
 * These calls may allocate. Joints, open solves, local problems, captures and what persists are
 * refused. */
CAROM_API carom_status carom_set_communicator(carom_solver *solver, MPI_Comm communicator);

#ifdef __cplusplus
}
#endif

#endif
