#include "terminal.h"

#include "lib/internal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    char title[48];
    uint64_t began_ns, shown_ns;
    bool on_screen;
} meter;

static bool is_silent;

/* The embeddings, overrides and isolates, which reorder the rest of a line. */
static bool changes_direction(gunichar c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Control codes are spelled out unless they are `allowed`, and so are bytes that are not UTF-8.
 * Returns how much it took, which leaves any last character that is not whole. */
static size_t append_visibly(GString *shown, const char *text, size_t size, const char *allowed)
{
    size_t at = 0;
    while (at < size) {
        const gunichar c = g_utf8_get_char_validated(text + at, (gssize)(size - at));
        const bool is_valid = g_unichar_validate(c);
        if (c == (gunichar)-2 && size - at < 4 && !memchr(text + at, '\n', size - at))
            break;
        if (!is_valid)
            g_string_append_printf(shown, "\\x%02x", (unsigned char)text[at]);
        else if ((g_unichar_iscntrl(c) && !strchr(allowed, text[at])) || changes_direction(c))
            g_string_append_printf(shown, "\\u%04x", c);
        else
            g_string_append_unichar(shown, c);
        at += is_valid ? (size_t)g_unichar_to_utf8(c, NULL) : 1;
    }
    return at;
}

static struct {
    FILE *stream;
    GString *waiting; /* the start of a character that a full buffer cut */
} plain_output;

static ssize_t write_visibly(void *unused, const char *text, size_t size)
{
    (void)unused;
    if (is_silent)
        return (ssize_t)size;
    g_autoptr(GString) shown = g_string_sized_new(size);
    GString *waiting = g_string_append_len(plain_output.waiting, text, (gssize)size);
    g_string_erase(waiting, 0, (gssize)append_visibly(shown, waiting->str, waiting->len, "\n\t"));
    return fwrite(shown->str, 1, shown->len, plain_output.stream) == shown->len ? (ssize_t)size : 0;
}

void guard_standard_output(void)
{
    FILE *guarded = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_visibly});
    if (!guarded)
        return;
    plain_output.stream = stdout;
    plain_output.waiting = g_string_new("");
    setvbuf(stdout, NULL, _IONBF, 0); /* a plug-in's std::cout still writes there */
    setvbuf(guarded, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
    stdout = guarded;
}

void silence_terminal(void)
{
    is_silent = true;
    progress_connect(NULL);
}

/* On one line. Free it with g_free. */
static char *visible(const char *text)
{
    GString *shown = g_string_new("");
    append_visibly(shown, text, strlen(text), "");
    return g_string_free(shown, false);
}

void print_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values), *shown = visible(text);
    va_end(values);
    progress_end();
    fflush(stdout);
    if (!is_silent)
        fprintf(stderr, "carom: %s\n", shown);
}

void print_json(json_t *value)
{
    progress_end();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
}

void progress_title(const char *title)
{
    g_autofree char *shown = visible(title);
    g_strlcpy(meter.title, shown, sizeof meter.title);
}

void progress_step(const char *title, size_t index, size_t count)
{
    progress_title(title);
    meter.shown_ns = clock_ns();
    if (count > 1)
        print_error("step %zu of %zu: %s", index + 1, count, title);
}

void print_progress(const char *doing, size_t done, size_t total)
{
    enum { BAR = 20 };
    if (done >= total) {
        fputs(meter.on_screen ? "\r\033[K" : "", stderr);
        meter.on_screen = false;
        return;
    }
    const uint64_t now = clock_ns();
    const bool terminal = isatty(STDERR_FILENO);
    if (done == 0)
        meter.began_ns = now;
    if (meter.shown_ns == 0)
        meter.shown_ns = now;
    if (now - meter.shown_ns < (terminal ? 100000000u : 10000000000u) || done == 0)
        return;
    meter.shown_ns = now;
    double left = (double)(now - meter.began_ns) * 1e-9 * (double)(total - done) / (double)done;
    if (terminal)
        fprintf(stderr, "\r\033[K%.30s %s [%-*.*s] %.0f s left", meter.title, doing, BAR,
                (int)(BAR * done / total), "####################", left);
    else
        fprintf(stderr, "carom: %s: %s, %zu%% done, %.0f s left\n", meter.title, doing,
                100 * done / total, left);
    meter.on_screen = terminal;
}
