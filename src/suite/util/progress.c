#include "progress.h"

static progress_display *connected;

progress_display *progress_connect(progress_display *display)
{
    progress_display *const before = connected;
    connected = display;
    return before;
}

void progress_show(const char *doing, size_t done, size_t total)
{
    if (connected && done < total)
        connected(doing, done, total);
}

void progress_end(void)
{
    if (connected)
        connected("", 1, 1);
}
