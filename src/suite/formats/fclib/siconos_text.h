/* A friction problem as Siconos prints it, usually to a .dat file. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_SICONOS_TEXT_H
#define CAROM_SUITE_FORMATS_FCLIB_SICONOS_TEXT_H

#include "problem.h"
#include "suite/formats/text/text_file.h"

bool is_siconos_text(const char *text);

/* Fills an empty problem; release it either way. It may close the file and open it again. */
bool read_siconos_text(struct global_problem *problem, struct text_file *file,
                       struct failure *failure);

#endif
