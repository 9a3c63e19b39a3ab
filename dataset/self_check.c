#include "dataset/self_check.h"

#include "base/clamped.h"
#include "base/macros.h"
#include "base/visible.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Missing CPU time is reported when it exceeds all three. The last rules out sampling noise. */
enum {
    MUCH_MISSING_PERCENT = 10,
    MUCH_MISSING_NS = 100000000,
    MUCH_MISSING_DEVIATIONS = 4,
};

static void add_name(self_check_names *names, jfr_string name)
{
    if (name.size == 0 || names->count == SELF_CHECK_MAX_NAMES)
        return;
    char *next = names->items[names->count];
    snprintf(next, sizeof names->items[0], "%.*s", (int)JFR_MIN(name.size, sizeof names->items[0]),
             name.data);
    for (size_t at = 0; at < names->count; at++) {
        if (strcmp(names->items[at], next) == 0)
            return;
    }
    names->count++;
}

static void add_names(self_check_names *names, const self_check_names *others)
{
    for (size_t at = 0; at < others->count; at++)
        add_name(names, jfr_string_of(others->items[at]));
}

static void put_names(jfr_buffer *out, const self_check_names *names, const char *separator)
{
    for (size_t at = 0; at < names->count; at++) {
        jfr_buffer_put_text(out, at ? separator : "");
        jfr_buffer_put_visible(out, jfr_string_of(names->items[at]));
    }
}

static int64_t span_ns(const jfr_event *event, const char *field)
{
    int64_t ns = jfr_value_ns(jfr_event_get(event, field));
    return JFR_MAX(ns, 0);
}

void self_check_add_event(self_check *check, const jfr_event *event)
{
    const char *type = jfr_type_name(event->type);
    self_check found = {0};
    if (strcmp(type, SELF_CHECK_CPU) == 0) {
        found.used_ns = span_ns(event, "processTime") - span_ns(event, "agentTime");
        found.sampled_ns = span_ns(event, "sampledTime");
        found.longest_interval_ns = span_ns(event, "interval");
    } else if (strcmp(type, SELF_CHECK_BACKOFF) == 0) {
        found.largest_factor = jfr_value_long(jfr_event_get(event, "factor"));
        add_name(&found.backed_off_kinds, jfr_value_string(jfr_event_get(event, "kind")));
    } else if (strcmp(type, SELF_CHECK_LOST) == 0) {
        jfr_string kind = jfr_value_string(jfr_event_get(event, "kind"));
        /* These count stacks that end in an error frame, and perf events; the samples are there. */
        if (!jfr_string_is(kind, "cstack") && !jfr_string_is(kind, "cpu-clock"))
            found.samples_lost = jfr_value_long(jfr_event_get(event, "count"));
        if (jfr_string_is(kind, "cpu"))
            add_name(&found.cpu_loss_reasons, jfr_value_string(jfr_event_get(event, "reason")));
    }
    self_check_merge(check, &found);
}

void self_check_merge(self_check *check, const self_check *other)
{
    check->samples_lost = add_clamped(check->samples_lost, other->samples_lost);
    check->used_ns = add_clamped(check->used_ns, other->used_ns);
    check->sampled_ns = add_clamped(check->sampled_ns, other->sampled_ns);
    check->longest_interval_ns = JFR_MAX(check->longest_interval_ns, other->longest_interval_ns);
    check->largest_factor = JFR_MAX(check->largest_factor, other->largest_factor);
    add_names(&check->cpu_loss_reasons, &other->cpu_loss_reasons);
    add_names(&check->backed_off_kinds, &other->backed_off_kinds);
}

static bool put_missing_cpu(jfr_buffer *out, const self_check *check)
{
    double used = (double)check->used_ns, missing = used - (double)check->sampled_ns;
    double variance = used * (double)check->longest_interval_ns; /* At most a Poisson count's. */
    if (missing < MUCH_MISSING_NS || 100 * missing < MUCH_MISSING_PERCENT * used ||
        missing * missing < MUCH_MISSING_DEVIATIONS * MUCH_MISSING_DEVIATIONS * variance)
        return false;
    jfr_buffer_printf(out, "the CPU samples miss %.3f s (%.0f%%) of the %.3f s that was used; ",
                      missing / 1e9, 100 * missing / used, used / 1e9);
    jfr_buffer_put_text(out, check->cpu_loss_reasons.count
                                 ? "the agent reports: "
                                 : "the agent does not know why: threads may block its signal, "
                                   "or cpu-clock may not be allowed to see the kernel");
    put_names(out, &check->cpu_loss_reasons, "; ");
    return true;
}

static bool put_backoff(jfr_buffer *out, const self_check *check)
{
    if (check->backed_off_kinds.count == 0)
        return false;
    jfr_buffer_put_text(out, "to limit its cost, the agent sampled ");
    put_names(out, &check->backed_off_kinds, ", ");
    jfr_buffer_printf(out,
                      " up to %" PRId64 " times less often in some threads; those samples weigh "
                      "more, so totals hold",
                      check->largest_factor);
    return true;
}

static bool put_losses(jfr_buffer *out, const self_check *check)
{
    if (check->samples_lost > 0)
        jfr_buffer_printf(
            out, "the agent had to drop %" PRId64 " samples; its jfrkit.Lost events say why",
            check->samples_lost);
    return check->samples_lost > 0;
}

void self_check_report(const self_check *check, bool with_cpu, const jfr_listener *listener)
{
    static const struct {
        const char *code;
        bool (*put)(jfr_buffer *out, const self_check *check);
    } notes[] = {
        {"missing-cpu", put_missing_cpu}, {"agent-loss", put_losses}, {"backoff", put_backoff}};
    for (size_t at = with_cpu ? 0 : 1; at < JFR_COUNT_OF(notes); at++) {
        jfr_buffer text = {0};
        if (notes[at].put(&text, check))
            diagnose_note(listener, notes[at].code, "%s", jfr_buffer_text(&text));
        jfr_buffer_free(&text);
    }
}
