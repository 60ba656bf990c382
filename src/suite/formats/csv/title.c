/* What the lines above a table's rows say about its bodies. */
#include "layout.h"

#include "suite/formats/text/text_file.h"

#include <ctype.h>
#include <math.h>

enum { WORD_BYTES = 64 };
static const char between[] = " \t,;\"";

/* Moves past it. False at the end of the line. */
static bool next_word(const char **text, const char *stops, char word[WORD_BYTES])
{
    size_t length = 0;
    *text += strspn(*text, stops);
    while ((*text)[length] != '\n' && !strchr(stops, (*text)[length]))
        length++;
    *word = '\0';
    append(word, WORD_BYTES, "%.*s", (int)length, *text);
    *text += length;
    return length > 0;
}

/* An edge of 0 does not repeat. */
static bool read_cell(const char *text, struct box *box)
{
    char word[WORD_BYTES];
    double *edges[] = {&box->lx, &box->ly, &box->lz};
    for (size_t k = 0; k < 3; k++) {
        if (!next_word(&text, between, word) || !parse_real(word, edges[k]) ||
            !(*edges[k] >= 0 && isfinite(*edges[k])))
            return false;
        box->periodic[k] = *edges[k] > 0;
    }
    return !next_word(&text, between, word);
}

/* A packing's fifth field is its clump. "attrs" stands for any number of fields. */
static char **name_columns(const char *format, const char *row)
{
    char word[WORD_BYTES], names[512] = "";
    int named = 0, fields = 0;
    while (*row && next_word(&row, " \t", word))
        fields++;
    format = *format ? format : fields == 5 ? "x_y_z_r_clumpId" : "x_y_z_r";
    for (; next_word(&format, "_", word) && !is_one_of(word, "attrs"); named++)
        append(names, sizeof names, "%s%s", named > 0 ? "," : "", word);
    for (int k = 1; *word && named + k <= fields; k++)
        append(names, sizeof names, ",attr_%d", k);
    return g_strsplit(names, ",", -1);
}

char **read_yade_title(struct table *table, const char *text)
{
    char format[WORD_BYTES] = "", word[WORD_BYTES];
    bool has_cell = false;
    for (table->line = 1; *text && table->line <= MOST_TITLE_LINES;
         table->line++, text = after_line(text)) {
        const char *rest = text;
        if (next_word(&rest, between, word) && strchr("0123456789+-.", *word))
            break;
        if (is_one_of(word, "##PERIODIC::") &&
            !(has_cell = read_cell(rest, &table->reading->set->box)))
            FAIL_ROW(table, "Yade's periodic cell must be three lengths");
        if (is_one_of(word, "#format") && next_word(&rest, between, word) && strstr(word, "x_y_"))
            memcpy(format, word, sizeof word);
    }
    return *format || has_cell ? name_columns(format, text) : NULL;
}

bool may_give_box(const char *line)
{
    char word[WORD_BYTES];
    for (bool is_named = false; next_word(&line, " \t,;\"#:=_{[(", word);) {
        if (is_named && isdigit((unsigned char)word[*word == '-']))
            return true;
        is_named = is_one_of(word, "periodic pbc box boxsize cell lattice lx l1") ||
                   (is_one_of(word, "l") && line[strspn(line, " ")] == '=') ||
                   (is_named && is_one_of(word, "size length lengths dimensions bounds vectors"));
    }
    return false;
}
