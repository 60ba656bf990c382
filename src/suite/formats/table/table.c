#include "table.h"

#include "suite/util/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { NAME_BYTES = 64 };

void table_begin(struct table *table, const struct table_format *format, void *state)
{
    table->format = format;
    table->state = state;
    for (size_t key = 0; key < MOST_KEYS; key++)
        table->field_of[key] = -1;
}

void table_close(struct table *table)
{
    if (table->state && table->format->close)
        table->format->close(table);
    table->state = NULL;
}

/* Letters and digits alone, in lower case, without a unit in brackets. */
static void simplify(const char *name, size_t length, char simple[NAME_BYTES])
{
    size_t count = 0;
    for (size_t k = 0; k < length && !strchr("([", name[k]) && count + 1 < NAME_BYTES; k++)
        if (isalnum((unsigned char)name[k]) || (unsigned char)name[k] > 127)
            simple[count++] = (char)tolower((unsigned char)name[k]);
    simple[count] = '\0';
}

int table_key_named(const struct table *table, const char *heading)
{
    char wanted[NAME_BYTES], known[NAME_BYTES];
    simplify(heading, strlen(heading), wanted);
    for (size_t key = 0; key < table->keys; key++) {
        for (const char *name = table->names[key]; *name; name += strspn(name, " ")) {
            simplify(name, strcspn(name, " "), known);
            name += strcspn(name, " ");
            if (strcmp(wanted, known) == 0)
                return (int)key;
        }
    }
    return -1;
}

void table_note_unknown(struct table *table, const char *heading)
{
    append(table->unknown, sizeof table->unknown, "%s%.40s", *table->unknown ? ", " : "", heading);
}

bool table_refuse(const struct table *table, size_t key, const char *advice,
                  struct failure *failure)
{
    const char *text = table_text(table, key);
    failure_write(failure, "%s:%zu: %.*s is %.60s; %s", table->path, table->line,
                  TABLE_NAME(table, key), *text ? text : "empty", advice);
    if (table->format->is_text)
        append(failure->text, sizeof failure->text, " (column %d)", table->field_of[key] + 1);
    return false;
}

bool table_finite(struct table *table, size_t key, double *value, struct failure *failure)
{
    return table_number(table, key, value, failure) &&
           (isfinite(*value) || table_refuse(table, key, "it must be finite", failure));
}

bool table_float(struct table *table, size_t key, float *value, struct failure *failure)
{
    double number;
    if (!table_number(table, key, &number, failure))
        return false;
    *value = (float)number;
    return isfinite(*value) || isinf(number) ||
           table_refuse(table, key, "that is too large for single precision", failure);
}
