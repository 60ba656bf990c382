/* What the fuzz targets share. Each is libFuzzer's entry point, which replay.c calls too. */
#ifndef CAROM_TESTS_FUZZ_TARGET_H
#define CAROM_TESTS_FUZZ_TARGET_H

#include "suite/formats/read_set.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* How many inputs were read as sets, and how many were refused. */
extern size_t accepted, refused;

/* Writes a file in this process's own folder, or removes it if `data` is null. The path lasts until
 * the next call. */
const char *put_file(const char *name, const uint8_t *data, size_t size, bool gzipped);
const char *scratch_folder(void);

/* Aborts unless the path gives a sound set, or a message that names it. Returns a hash of the
 * set, or 0 for a refusal. */
uint64_t try_reading(const char *path, const struct read_options *options);

void require(bool condition, const char *claim);

#endif
