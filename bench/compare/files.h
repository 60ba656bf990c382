/* Compares stored results. A side is a file, several with commas between, or a folder of them. */
#ifndef CAROM_BENCH_COMPARE_FILES_H
#define CAROM_BENCH_COMPARE_FILES_H

#include "comparison.h"

bool compare_files(struct comparison *comparison, struct failure *failure);

#endif
