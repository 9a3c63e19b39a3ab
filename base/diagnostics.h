/* Notes and warnings as data. Their texts never name an option: cli/support/advice.c adds those,
 * by the code. A zeroed listener drops everything. */
#ifndef JFRKIT_BASE_DIAGNOSTICS_H
#define JFRKIT_BASE_DIAGNOSTICS_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* Fills in the text and the advice of `about`. */
void diagnose(const jfr_listener *to, jfr_diagnostic about, const char *format, ...)
    JFR_PRINTF(3, 4);

#define diagnose_note(to, name, ...) diagnose(to, (jfr_diagnostic){.code = (name)}, __VA_ARGS__)

/* A note about one kind of profile. */
#define diagnose_kind(to, name, kind_name, ...)                                                    \
    diagnose(to, (jfr_diagnostic){.code = (name), .kind = (kind_name)}, __VA_ARGS__)

/* The text names the file too. */
#define diagnose_damage(to, name, path, ...)                                                       \
    diagnose(to, (jfr_diagnostic){JFR_SEVERITY_DAMAGE, (name), .file = (path)}, __VA_ARGS__)

/* Fails with JFR_INVALID, and with the listener's advice in place of the text if it
 * has any. For options that do not fit each other. */
jfr_status fail_with_advice(const jfr_listener *to, jfr_diagnostic about, jfr_error *err);

/* The same, but the advice follows the text. */
jfr_status fail_and_advise(const jfr_listener *to, const char *code, jfr_error *err,
                           const char *format, ...) JFR_PRINTF(4, 5);

/* Passes on a diagnostic that is complete. */
void diagnostic_send(const jfr_listener *to, const jfr_diagnostic *diagnostic);

void progress_send(const jfr_listener *to, uint64_t done_bytes, uint64_t total_bytes);

/* Copies of the first diagnostics that pass through a listener. */
typedef struct {
    JFR_VEC(jfr_diagnostic) list;
    jfr_arena strings;
    jfr_listener next;
    size_t max_count;
    bool is_held_back;
    bool failed; /* Memory ran out, and a copy is missing. */
} diagnostic_log;

/* Begins an empty log, and gives the listener that copies into it and then calls `next`. */
jfr_listener diagnostic_log_begin(diagnostic_log *log, const jfr_listener *next, size_t max_count);

/* The same, but `next` only advises: the caller sends it the copies later. */
jfr_listener diagnostic_log_hold_back(diagnostic_log *log, const jfr_listener *next);

void diagnostic_log_free(diagnostic_log *log);

#endif
