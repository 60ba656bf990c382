/* From a body's id, which may be any text, to its row. */
#ifndef CAROM_SUITE_FORMATS_TABLE_IDS_H
#define CAROM_SUITE_FORMATS_TABLE_IDS_H

#include "suite/set/set.h"

/* Borrows the set, and fills its `id`. */
struct ids {
    struct set *set;
    size_t room;    /* the most bodies that there will be */
    bool literal;   /* the text does not come from a spreadsheet's format, so it has no guards */
    uint32_t *rows; /* a hash table of row + 1; null while every id is its row */
    size_t mask;
};

void ids_release(struct ids *ids);

/* Names the set's next row. False if out of memory. */
bool ids_add(struct ids *ids, const char *id);

/* SIZE_MAX if no body has that id. Whole numbers match by value, so 7 is 007 and 7.0. */
size_t ids_find(const struct ids *ids, const char *id);

enum { WHOLE_BYTES = 24 };

/* Writes a whole number somewhere in the buffer, several times faster than printf does. */
const char *id_of_whole(int64_t number, char buffer[WHOLE_BYTES]);

/* Spreadsheets run text that starts like a formula, so such text is written after a '. So is an id
 * that would make its row a comment. */
bool needs_guard(const char *text, bool is_id);
bool id_needs_guard(const char *id);
const char *without_guard(const char *text, bool is_id);

#endif
