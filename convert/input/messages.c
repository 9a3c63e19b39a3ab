#include "convert/input/messages.h"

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
