/* A text file, gzipped or not, seen through a window, with every line ended by '\n'. One with a
 * byte-order mark becomes UTF-8 without the mark. The bytes of any other pass as they are. */
#ifndef CAROM_SUITE_FORMATS_TEXT_TEXT_FILE_H
#define CAROM_SUITE_FORMATS_TEXT_TEXT_FILE_H

#include "suite/util/failure.h"

#include <string.h>

#ifndef TEXT_BLOCK /* the fuzzers make it small, so that short inputs cross many */
#define TEXT_BLOCK (1 << 18)
#endif

enum { MOST_TITLE_LINES = 200, TEXT_LOOK_AHEAD = 4 * TEXT_BLOCK };

struct text_file {
    const char *path;
    const char *cursor; /* whole lines, then a NUL; a reader may move it past some */
    size_t line;        /* the number of the line at the cursor */
    const char *doing;  /* for the meter */
    bool keep;          /* the text that has been passed; a pipe does, so that it can be rewound */
    /* These are known once the last line is in the window. */
    bool lacks_last_newline, gzip_is_cut;
    struct failure fault; /* which ends the text */
    struct text_source *source;
};

/* Borrows the path, and looks TEXT_LOOK_AHEAD bytes ahead. Close the file either way. */
bool text_open(struct text_file *file, const char *path, struct failure *failure);
/* Instead puts all the text at the cursor, for a parser such as JSON's. Bytes that are not UTF-8
 * become U+FFFD. */
bool text_open_whole(struct text_file *file, const char *path, struct failure *failure);
void text_close(struct text_file *file);

/* The cursor, with at least that many bytes after it unless the text ends sooner. This and the
 * next function move the window, which spoils earlier pointers. */
const char *text_look_ahead(struct text_file *file, size_t bytes);

/* Passes a line and returns it. Null at the end, which a fault also brings: ask text_check. */
const char *text_next_line(struct text_file *file);

void text_rewind(struct text_file *file);

/* Holds the text from the cursor on, until the file returns there. */
void text_mark(struct text_file *file);
void text_return_to_mark(struct text_file *file);

/* False if reading has failed, or the gzip stream stops early. That replaces any other failure, of
 * which it is the likely cause. */
bool text_check(const struct text_file *file, struct failure *failure);

/* False only if the file is too small for that many lines. */
bool text_could_hold(const struct text_file *file, size_t lines);

static inline const char *after_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

#endif
