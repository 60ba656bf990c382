/* Writes the trajectory and the energy of a world. The caller owns the streams, and checks them. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_TRAJECTORY_H
#define CAROM_SUITE_SCENE_SIMULATE_TRAJECTORY_H

#include "world.h"

#include <stdio.h>

/* A row of CSV, after the header if it is step 0. */
void write_energy_row(FILE *stream, const struct world *world);

/* A frame of a LAMMPS dump. */
void write_trajectory_frame(FILE *stream, const struct world *world);

#endif
