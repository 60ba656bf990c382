/* From a body's id, which may be any text, to its row. */
#ifndef CAROM_SUITE_FORMATS_TABLE_IDS_H
#define CAROM_SUITE_FORMATS_TABLE_IDS_H

#include "suite/set/set.h"
#include "suite/util/text.h"

#include <glib.h>

#include <stdio.h>

/* The most that a short text takes, with its place in a hash table. */
enum { HASHED_BYTES = 72 };

/* Gives the set's next body an id that no other has. `*ids` stays null while every id is its row.
 * False if out of memory. */
bool ids_add(GHashTable **ids, struct set *set, size_t most_rows, const char *id);

/* SIZE_MAX if no body has that id. Whole numbers match by value, so 7 is 007 and 7.0. */
size_t ids_find(GHashTable *ids, const struct set *set, const char *id);

/* Likewise where every id is its row. */
size_t row_of_id(const char *id, size_t bodies);

/* Of up to 64 bits, with or without a sign, modulo 2^64. */
bool parse_integer(const char *text, uint64_t *number);

/* For the library: an integer stands for itself, and a name for its hash. */
uint64_t number_of_id(const char *id);

enum { WHOLE_BYTES = 24 };

/* Writes a whole number somewhere in the buffer, several times faster than printf does. */
const char *id_of_whole(int64_t number, char buffer[WHOLE_BYTES]);

#endif
