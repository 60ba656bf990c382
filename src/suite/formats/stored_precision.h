/* The precision that a stored set asks for, which must be known before its bodies are read. */
#ifndef CAROM_SUITE_FORMATS_STORED_PRECISION_H
#define CAROM_SUITE_FORMATS_STORED_PRECISION_H

#include "suite/set/reals.h"

/* Single, unless the set's settings say otherwise. Any fault is left for read_set to report. */
enum precision stored_precision(const char *path);

#endif
