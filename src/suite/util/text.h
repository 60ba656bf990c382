/* Small helpers for text that people type and read. */
#ifndef CAROM_SUITE_UTIL_TEXT_H
#define CAROM_SUITE_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The whole text must be one number. "inf" is one, and "nan" is not. */
bool parse_real(const char *text, double *value);

/* Digits alone. */
bool parse_whole(const char *text, uint64_t *value);

/* A whole number, which may end in k, M or G: "100k", "1.5M". */
bool parse_count(const char *text, uint64_t *value);

/* An id that is a whole number, however a spreadsheet wrote it: 7, 007, 7.0 or 7,0. */
bool parse_id(const char *id, double *value);

/* Spreadsheets run text that starts like a formula, so such text is written after a '. So is an id
 * that would make its row a comment. */
bool needs_guard(const char *text, bool is_id);
bool id_needs_guard(const char *id);
const char *without_guard(const char *text, bool is_id);

enum { DECIMAL_BYTES = 40 };

/* The fewest digits that read back as the same value, in single precision or in double. */
const char *shortest_decimal(double value, bool single, char buffer[DECIMAL_BYTES]);

/* Whether the word, in any case, is one of a list with spaces between. */
bool is_one_of(const char *word, const char *list);

/* Adds to the text in a buffer, cutting what does not fit. */
__attribute__((format(printf, 3, 4))) void append(char *buffer, size_t size, const char *format,
                                                  ...);

/* Adds a space and a word, quoted if a shell would need that. */
void append_shell_word(char *buffer, size_t size, const char *word);

#endif
