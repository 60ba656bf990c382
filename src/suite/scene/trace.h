/* What a world leaves behind as it steps. The caller owns the streams, and checks them. */
#ifndef CAROM_SUITE_SCENE_TRACE_H
#define CAROM_SUITE_SCENE_TRACE_H

#include "step.h"

#include <stdio.h>

/* A row of CSV, after the header if it is step 0. */
void trace_energy(FILE *stream, const struct world *world);

/* A frame of a LAMMPS dump. */
void trace_frame(FILE *stream, const struct world *world);

#endif
