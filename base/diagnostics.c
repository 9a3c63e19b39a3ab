#include "base/diagnostics.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_ADVICE_BYTES = 512
};

void diagnose(const jfr_listener *to, jfr_diagnostic about, const char *format, ...)
{
    char text[2048], advice[MAX_ADVICE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    about.text = text;
    if (to->advise)
        to->advise(to->context, &about, advice, sizeof advice);
    about.advice = advice[0] ? advice : NULL;
    diagnostic_send(to, &about);
}

jfr_status fail_with_advice(const jfr_listener *to, jfr_diagnostic about, jfr_error *err)
{
    char advice[MAX_ADVICE_BYTES] = "";
    if (to->advise)
        to->advise(to->context, &about, advice, sizeof advice);
    return jfr_fail(err, JFR_INVALID, "%s", advice[0] ? advice : about.text);
}

jfr_status fail_and_advise(const jfr_listener *to, const char *code, jfr_error *err,
                           const char *format, ...)
{
    char text[sizeof err->message], advice[MAX_ADVICE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (to->advise)
        to->advise(to->context, &(jfr_diagnostic){.code = code, .text = text}, advice,
                   sizeof advice);
    return jfr_fail(err, JFR_INVALID, "%s%s%s", text, advice[0] ? "; " : "", advice);
}

void diagnostic_send(const jfr_listener *to, const jfr_diagnostic *diagnostic)
{
    if (to->diagnostic)
        to->diagnostic(to->context, diagnostic);
}

void progress_send(const jfr_listener *to, uint64_t done_bytes, uint64_t total_bytes)
{
    if (to->progress)
        to->progress(to->context, done_bytes, total_bytes);
}

static bool copy_string(diagnostic_log *log, const char **text)
{
    return !*text || (*text = jfr_arena_copy(&log->strings, *text, strlen(*text)));
}

static void log_diagnostic(void *context, const jfr_diagnostic *diagnostic)
{
    diagnostic_log *log = context;
    jfr_diagnostic copy = *diagnostic;
    if (log->list.count < log->max_count)
        log->failed |= !(copy_string(log, &copy.code) && copy_string(log, &copy.text) &&
                         copy_string(log, &copy.file) && copy_string(log, &copy.kind) &&
                         copy_string(log, &copy.subjects) && copy_string(log, &copy.advice) &&
                         jfr_vec_push(&log->list, copy));
    if (!log->is_held_back)
        diagnostic_send(&log->next, diagnostic);
}

static void forward_advise(void *context, const jfr_diagnostic *diagnostic, char *advice,
                           size_t size)
{
    const diagnostic_log *log = context;
    if (log->next.advise)
        log->next.advise(log->next.context, diagnostic, advice, size);
}

static void forward_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    const diagnostic_log *log = context;
    if (!log->is_held_back)
        progress_send(&log->next, done_bytes, total_bytes);
}

jfr_listener diagnostic_log_begin(diagnostic_log *log, const jfr_listener *next, size_t max_count)
{
    *log = (diagnostic_log){.next = *next, .max_count = max_count};
    return (jfr_listener){log_diagnostic, forward_advise, forward_progress, log};
}

jfr_listener diagnostic_log_hold_back(diagnostic_log *log, const jfr_listener *next)
{
    jfr_listener listener = diagnostic_log_begin(log, next, SIZE_MAX);
    log->is_held_back = true;
    return listener;
}

void diagnostic_log_free(diagnostic_log *log)
{
    jfr_vec_free(&log->list);
    jfr_arena_free(&log->strings);
}
