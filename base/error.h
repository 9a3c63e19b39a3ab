/* Filling in a jfr_error. Each function returns the status, and accepts a NULL error. */
#ifndef JFRKIT_BASE_ERROR_H
#define JFRKIT_BASE_ERROR_H

#include <jfrkit/common.h>

#include <stdarg.h>

#define JFR_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

void jfr_error_set(jfr_error *err, jfr_status status, const char *format, ...) JFR_PRINTF(3, 4);
void jfr_error_vset(jfr_error *err, jfr_status status, const char *format, va_list arguments)
    JFR_PRINTF(3, 0);
void jfr_error_set_os(jfr_error *err, int os_error, const char *format, ...) JFR_PRINTF(3, 4);

/* Macros, so that compilers and analysers see which status comes back. */
#define jfr_fail(err, status, ...) (jfr_error_set(err, status, __VA_ARGS__), (jfr_status)(status))
/* JFR_IO, with ": " and the system's text for os_error after the message. */
#define jfr_fail_os(err, os_error, ...) (jfr_error_set_os(err, os_error, __VA_ARGS__), JFR_IO)
#define jfr_fail_nomem(err) jfr_fail(err, JFR_NOMEM, "out of memory")

/* Puts the text and ": " in front of the message. */
void jfr_error_prefix(jfr_error *err, const char *format, ...) JFR_PRINTF(2, 3);

static inline jfr_status jfr_error_copy(jfr_error *to, const jfr_error *from)
{
    if (to && from->status != JFR_OK)
        *to = *from;
    return from->status;
}

/* Returns from the calling function if the call fails. */
#define JFR_TRY(call)                                                                              \
    do {                                                                                           \
        jfr_status try_status = (call);                                                            \
        if (try_status != JFR_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

/* Copies a caller's options, which begin with their own size, into ours. Fields that the caller
 * lacks become zero; fields that we lack must be zero. given may be NULL. */
jfr_status jfr_options_copy(void *known, size_t known_size, const void *given, jfr_error *err);

#endif
