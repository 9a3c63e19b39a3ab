/* How the converters tell the user things without printing. */
#ifndef JFRKIT_BASE_DIAGNOSTICS_H
#define JFRKIT_BASE_DIAGNOSTICS_H

#include "base/error.h"

typedef enum {
    MESSAGE_NOTE,   /* Worth knowing; nothing was lost. */
    MESSAGE_DAMAGE, /* Part of the input was lost. */
} message_level;

/* Called from one thread at a time, in an order that does not depend on the number of workers.
 * Zeroed, it drops everything. */
typedef struct {
    void (*say)(void *context, message_level level, const char *text);
    void (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes); /* 0: unknown. */
    void *context;
} message_sink;

void say(const message_sink *sink, message_level level, const char *format, ...) JFR_PRINTF(3, 4);

/* What stands before a message where it is kept with a profile. */
static inline const char *remark_prefix(message_level level)
{
    return level == MESSAGE_DAMAGE ? "warning: " : "";
}

/* Sees each message on its way to another sink. */
typedef struct {
    message_sink next;
    void (*see)(void *context, message_level level, const char *text);
    void *context;
} message_tap;

/* The sink that leads through the tap, which it borrows. */
message_sink sink_through(message_tap *tap);

#endif
