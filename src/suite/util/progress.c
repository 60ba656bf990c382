#include "progress.h"

static meter_display *connected;

meter_display *meter_connect(meter_display *display)
{
    meter_display *const before = connected;
    connected = display;
    return before;
}

void meter_show(const char *doing, size_t done, size_t total)
{
    if (connected && done < total)
        connected(doing, done, total);
}

void meter_end(void)
{
    if (connected)
        connected("", 1, 1);
}
