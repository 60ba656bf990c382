#include "meter.h"

static meter_display *connected;

void meter_connect(meter_display *display)
{
    connected = display;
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
