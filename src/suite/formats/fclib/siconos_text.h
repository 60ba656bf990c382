/* A friction problem as Siconos prints it, usually to a .dat file. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_SICONOS_TEXT_H
#define CAROM_SUITE_FORMATS_FCLIB_SICONOS_TEXT_H

#include "problem.h"
#include "suite/formats/text/text_file.h"

bool is_siconos_text(const char *text);
void read_siconos_text(struct reading *reading, struct text_file *file);

#endif
