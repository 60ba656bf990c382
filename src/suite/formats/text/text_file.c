#include "text_file.h"

#include "suite/util/free_memory.h"
#include "suite/util/progress.h"

#include <glib.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include <errno.h>
#include <sys/stat.h>

/* The most that a block can grow to as UTF-8. */
enum { DECODED_BLOCK = 4 * TEXT_BLOCK + 16, PIVOT_UNITS = 1024 };

struct text_source {
    gzFile stream;
    size_t file_bytes;     /* 0 for a pipe */
    UConverter *from, *to; /* `from` is null where bytes pass as they are */
    UChar pivot[PIVOT_UNITS], *pivot_read, *pivot_written;
    bool started, ended, after_return, dropped;

    char *window; /* whole lines, then the start of the next */
    char held;    /* the first byte of that, while a NUL stands there */
    size_t whole, size, room;
    size_t mark, marked_line; /* the line is 0 if there is no mark */
    char raw[TEXT_BLOCK];
};

#define STOP(file, ...) FAIL_AT(&(file)->fault, (file)->path, NO_LINE, __VA_ARGS__)

static bool make_room(struct text_file *file)
{
    struct text_source *source = file->source;
    const size_t block = DECODED_BLOCK + sizeof "\n";
    const size_t passed = (size_t)(file->cursor - source->window);
    if (source->size + block > source->room && !file->keep && !source->marked_line && passed > 0) {
        source->size -= passed;
        source->whole -= passed;
        source->dropped = true;
        file->cursor = memmove(source->window, file->cursor, source->size);
    }
    if (source->size + block <= source->room)
        return true;
    const size_t room = source->size + source->size / 2 + 2 * block,
                 at = (size_t)(file->cursor - source->window);
    if (!free_memory_allows((double)(room - source->room), file->path, &file->fault))
        return file->keep && FAIL(&file->fault, "%s; a pipe is held in memory, and a file is not",
                                  file->fault.text);
    char *grown = g_try_realloc(source->window, room);
    if (!grown)
        return STOP(file, "out of memory");
    source->window = grown;
    source->room = room;
    file->cursor = grown + at;
    return true;
}

/* Returns how many bytes it put at `first`. */
static size_t decode_block(struct text_file *file, char *first)
{
    struct text_source *source = file->source;
    int code, got = gzread(source->stream, source->raw, TEXT_BLOCK);
    const int cause = errno;
    gzerror(source->stream, &code);
    if (got < 0 || (code != Z_OK && code != Z_BUF_ERROR))
        return STOP(file, "%s",
                    code == Z_ERRNO       ? strerror(cause)
                    : code == Z_MEM_ERROR ? "out of memory"
                                          : "the gzip data is damaged");
    source->ended = got < TEXT_BLOCK;
    file->gzip_is_cut = source->ended && code == Z_BUF_ERROR;
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *encoding =
        source->started ? NULL : ucnv_detectUnicodeSignature(source->raw, got, &mark, &status);
    if (encoding && !source->from) {
        source->from = ucnv_open(encoding, &status);
        source->to = ucnv_open("UTF-8", &status);
    }
    const char *in = source->raw + mark;
    char *out = first;
    if (source->from)
        ucnv_convertEx(source->to, source->from, &out, first + DECODED_BLOCK, &in,
                       source->raw + got, source->pivot, &source->pivot_read,
                       &source->pivot_written, source->pivot + PIVOT_UNITS, !source->started,
                       source->ended, &status);
    else
        out = mempcpy(out, in, (size_t)got);
    source->started = true;
    return U_SUCCESS(status) ? (size_t)(out - first) : STOP(file, "%s", u_errorName(status));
}

/* GLib's readers of lines know these ends too, but copy each line and cannot look ahead. */
static size_t unify_line_ends(struct text_source *source, char *text, size_t count)
{
    if (!source->after_return && !memchr(text, '\r', count))
        return count;
    size_t kept = 0;
    for (size_t k = 0; k < count; k++) {
        const char c = text[k];
        if (c != '\n' || !source->after_return)
            text[kept++] = (char)(c == '\r' ? '\n' : c);
        source->after_return = c == '\r';
    }
    return kept;
}

static void add_block(struct text_file *file)
{
    struct text_source *source = file->source;
    char *fresh = source->window + source->size;
    const size_t count = unify_line_ends(source, fresh, decode_block(file, fresh));
    if (memchr(fresh, '\0', count))
        STOP(file, "this is not a text file; unpack any archive but gzip, save a workbook's table "
                   "as CSV, and give HDF5 without gzip or a pipe");
    if (has_failed(&file->fault))
        return;
    const char *last = memrchr(fresh, '\n', count);
    source->size += count;
    source->whole = last ? (size_t)(last + 1 - source->window) : source->whole;
    if (!source->ended || file->gzip_is_cut)
        return;
    /* DOS's end-of-file mark. */
    source->size -= source->size > source->whole && source->window[source->size - 1] == '\x1a';
    file->lacks_last_newline = source->size > source->whole;
    if (file->lacks_last_newline)
        source->window[source->size++] = '\n';
    source->whole = source->size;
}

const char *text_look_ahead(struct text_file *file, size_t bytes)
{
    struct text_source *source = file->source;
    while ((size_t)(source->window + source->whole - file->cursor) < bytes && !source->ended &&
           !has_failed(&file->fault)) {
        if (source->file_bytes > TEXT_BLOCK)
            progress_show(file->doing, source->started ? (size_t)gzoffset(source->stream) : 0,
                          source->file_bytes);
        source->window[source->whole] = source->held;
        if (make_room(file))
            add_block(file);
        if (source->size > source->whole)
            source->held = source->window[source->whole];
        source->window[source->whole] = '\0';
    }
    return file->cursor;
}

const char *text_next_line(struct text_file *file)
{
    const char *line = text_look_ahead(file, 1);
    if (!*line)
        return NULL;
    file->cursor = after_line(line);
    file->line++;
    return line;
}

bool text_open(struct text_file *file, const char *path, struct failure *failure)
{
    struct stat status;
    struct text_source *source = g_new0(struct text_source, 1);
    source->window = g_malloc0(source->room = 1);
    source->pivot_read = source->pivot_written = source->pivot;
    *file = (struct text_file){path, source->window, 1, "scanning", .source = source};
    if (stat(path, &status) != 0 || !(source->stream = gzopen(path, "rbe")))
        return FAIL(failure, "%s: %s", path, strerror(errno));
    gzbuffer(source->stream, 1 << 16);
    file->keep = !S_ISREG(status.st_mode);
    source->file_bytes = file->keep ? 0 : (size_t)status.st_size;
    return *text_look_ahead(file, TEXT_LOOK_AHEAD) ||
           (text_check(file, failure) && FAIL(failure, "%s: the file is empty", path));
}

void text_close(struct text_file *file)
{
    struct text_source *source = file->source;
    if (!source)
        return;
    gzclose(source->stream);
    ucnv_close(source->from);
    ucnv_close(source->to);
    g_free(source->window);
    g_clear_pointer(&file->source, g_free);
}

bool text_open_whole(struct text_file *file, const char *path, struct failure *failure)
{
    if (!text_open(file, path, failure) || !text_look_ahead(file, SIZE_MAX) ||
        !text_check(file, failure))
        return false;
    char *valid = g_utf8_make_valid(file->cursor, -1);
    g_free(file->source->window);
    file->cursor = file->source->window = valid;
    return true;
}

void text_rewind(struct text_file *file)
{
    struct text_source *source = file->source;
    file->cursor = source->window;
    file->line = 1;
    file->doing = "reading";
    if (!source->dropped)
        return;
    source->whole = source->size = 0;
    source->window[0] = '\0';
    source->started = source->ended = source->after_return = source->dropped = false;
    file->gzip_is_cut = file->lacks_last_newline = false;
    if (gzrewind(source->stream) != 0)
        STOP(file, "%s", strerror(errno));
}

void text_mark(struct text_file *file)
{
    file->source->mark = (size_t)(file->cursor - file->source->window);
    file->source->marked_line = file->line;
}

void text_return_to_mark(struct text_file *file)
{
    file->cursor = file->source->window + file->source->mark;
    file->line = file->source->marked_line;
    file->source->marked_line = 0;
}

bool text_check(const struct text_file *file, struct failure *failure)
{
    if (has_failed(&file->fault))
        return FAIL(failure, "%s", file->fault.text);
    return !file->gzip_is_cut || FAIL(failure, "%s: the gzip data is cut short", file->path);
}

bool text_could_hold(const struct text_file *file, size_t lines)
{
    const size_t bytes = file->source->file_bytes, best_deflation = 1032;
    return bytes == 0 || lines / (gzdirect(file->source->stream) ? 1 : best_deflation) <= bytes / 2;
}
