#include "base/diagnostics.h"

#include <stdio.h>

void say(const message_sink *sink, message_level level, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (sink->say)
        sink->say(sink->context, level, text);
}

static void tap_message(void *context, message_level level, const char *text)
{
    const message_tap *tap = context;
    tap->see(tap->context, level, text);
    if (tap->next.say)
        tap->next.say(tap->next.context, level, text);
}

static void tap_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    const message_tap *tap = context;
    if (tap->next.progress)
        tap->next.progress(tap->next.context, done_bytes, total_bytes);
}

message_sink sink_through(message_tap *tap)
{
    return (message_sink){tap_message, tap_progress, tap};
}
