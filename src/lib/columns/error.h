/* A solver's latest error, with the room for its text. */
#ifndef CAROM_LIB_COLUMNS_ERROR_H
#define CAROM_LIB_COLUMNS_ERROR_H

#include <carom.h>

struct error {
    carom_error public;
    char text[512];
};

struct place {
    const char *table, *column; /* static */
    size_t row;
};

#define NOWHERE ((struct place){"", "", CAROM_NO_ROW})

void error_clear(struct error *error);

/* Returns `status`. */
__attribute__((format(printf, 4, 5))) carom_status
error_set(struct error *error, carom_status status, struct place place, const char *format, ...);

/* CAROM_BAD_FILE, such as "cannot read PATH: No such file or directory". */
carom_status error_from_system(struct error *error, const char *doing, const char *path,
                               int number);

#endif
