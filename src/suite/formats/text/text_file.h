/* A text file, gzipped or not, seen through a window, with every line ended by '\n'. One with a
 * byte-order mark becomes UTF-8 without the mark. The bytes of any other pass as they are. */
#ifndef CAROM_SUITE_FORMATS_TEXT_TEXT_FILE_H
#define CAROM_SUITE_FORMATS_TEXT_TEXT_FILE_H

#include "suite/util/failure.h"

#include <stddef.h>

#ifndef TEXT_BLOCK /* the fuzzers make it small, so that short inputs cross many */
#define TEXT_BLOCK (1 << 18)
#endif

enum { MOST_TITLE_LINES = 200, MOST_LINE_BYTES = 1 << 20, TEXT_LOOK_AHEAD = 4 * TEXT_BLOCK };

struct text_file {
    const char *path;
    const char *cursor; /* whole lines, then a NUL; a reader may move it past some */
    size_t line;        /* the number of the line at the cursor */
    const char *doing;  /* for the meter */
    /* A pipe is kept in memory, so that it can be rewound. A reader that will not may clear this.
     */
    bool keep;
    bool lacks_last_newline; /* the last line had no line end; known once that line is in the window
                              */
    bool truncated;          /* likewise: the gzip stream stops early */
    struct text_source *source;
};

/* Borrows the path, and looks TEXT_LOOK_AHEAD bytes ahead. Close the file either way. */
bool text_open(struct text_file *file, const char *path, struct failure *failure);
/* Instead puts all the text at the cursor, for a parser such as JSON's. Its lines may be of any
 * length, and bytes that are not UTF-8 become U+FFFD. */
bool text_open_whole(struct text_file *file, const char *path, struct failure *failure);
void text_close(struct text_file *file);

/* The cursor, with at least that many bytes after it unless the text ends sooner. This and the
 * next function move the window, which spoils earlier pointers. */
const char *text_look_ahead(struct text_file *file, size_t bytes);

/* Passes a line and returns it. Null at the end, which a fault also brings: ask text_check. */
const char *text_next_line(struct text_file *file);

bool text_rewind(struct text_file *file, struct failure *failure);

/* Holds the text from that line of the window on, until the file returns to where its cursor is
 * now. Returning gives that line again. */
void text_mark(struct text_file *file, const char *line);
const char *text_return_to_mark(struct text_file *file);

/* False if reading has failed. A cut file fails too, unless the reader has cleared `truncated`. */
bool text_check(const struct text_file *file, struct failure *failure);

/* False only if the file is too small for that many lines. */
bool text_could_hold(const struct text_file *file, size_t lines);

const char *after_line(const char *line);

#endif
