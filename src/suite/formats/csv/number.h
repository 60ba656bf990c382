/* Numbers as people and spreadsheets write them: 1200.5, 1200,5, 1,200.5, 1.200,5 and 1 200,5. */
#ifndef CAROM_SUITE_FORMATS_CSV_NUMBER_H
#define CAROM_SUITE_FORMATS_CSV_NUMBER_H

#include <stdbool.h>

struct number {
    double value;
    char decimal_mark; /* the one that it shows or implies, or 0 */
    char group_mark;   /* between thousands: a point, a comma, a space for any other, or 0 */
    bool is_doubtful;  /* 1,200 was taken for 1.2 */
};

/* `group_mark` is the one that the file is known to use, or 0. Only it can make 1,200 or 1.200 a
 * whole number. */
bool number_parse(const char *text, char group_mark, struct number *number);

static inline bool is_number(const char *text)
{
    return number_parse(text, 0, &(struct number){.value = 0});
}

/* A quick test of a whole line: false if no number in it has both marks, or one twice. */
bool may_group_thousands(const char *line, char separator);

#endif
