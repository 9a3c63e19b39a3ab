#include "base/error.h"

#include <stdio.h>
#include <string.h>

const char *jfr_version(void)
{
    return JFRKIT_VERSION;
}

const char *jfr_status_text(jfr_status status)
{
    static const char *const texts[] = {
        [JFR_OK] = "success",
        [JFR_END] = "end of input",
        [JFR_TRUNCATED] = "truncated input",
        [JFR_CORRUPT] = "damaged input",
        [JFR_NOT_JFR] = "not a JFR recording",
        [JFR_UNSUPPORTED] = "not supported",
        [JFR_LIMIT] = "past a limit",
        [JFR_NOMEM] = "out of memory",
        [JFR_IO] = "input or output failed",
        [JFR_INVALID] = "invalid argument",
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

void jfr_error_vset(jfr_error *err, jfr_status status, const char *format, va_list arguments)
{
    if (!err)
        return;
    err->status = status;
    err->os_error = 0;
    vsnprintf(err->message, sizeof err->message, format, arguments);
}

void jfr_error_set(jfr_error *err, jfr_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    jfr_error_vset(err, status, format, arguments);
    va_end(arguments);
}

static void append_cause(jfr_error *err, const char *cause)
{
    size_t used = strlen(err->message);
    if (snprintf(err->message + used, sizeof err->message - used, ": %s", cause) < 0)
        err->message[used] = '\0';
}

void jfr_error_set_os(jfr_error *err, int os_error, const char *format, ...)
{
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    jfr_error_vset(err, JFR_IO, format, arguments);
    va_end(arguments);
    char scratch[128];
    append_cause(err, strerror_r(os_error, scratch, sizeof scratch));
    err->os_error = os_error;
}

void jfr_error_prefix(jfr_error *err, const char *format, ...)
{
    if (!err)
        return;
    jfr_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append_cause(err, cause.message);
}

jfr_status jfr_options_copy(void *known, size_t known_size, const void *given, jfr_error *err)
{
    memset(known, 0, known_size);
    if (!given)
        return JFR_OK;
    size_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size)
        return jfr_fail(err, JFR_INVALID, "the options' struct_size is not set");
    for (size_t at = known_size; at < given_size; at++) {
        if (((const uint8_t *)given)[at] != 0)
            return jfr_fail(err, JFR_UNSUPPORTED, "an option needs a later jfrkit than %s",
                            jfr_version());
    }
    memcpy(known, given, given_size < known_size ? given_size : known_size);
    return JFR_OK;
}
