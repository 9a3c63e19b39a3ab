/* What the user should know in order to read the profile rightly. */
#include "profile/collect/collector.h"

#include <inttypes.h>

enum {
    MANY_TRUNCATED_PERCENT = 2
};

#define NOTE(self, code, kind, ...)                                                                \
    diagnose_kind(&(self)->dataset->listener, code, kind_name(kind), __VA_ARGS__)

static const source_choice *best_counted(const kind_outcome *outcome)
{
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0)
            return &outcome->candidates[at];
    }
    return NULL;
}

static void note_other_sources(const collector *self, profile_kind kind,
                               const kind_outcome *outcome)
{
    const source_choice *used = best_counted(outcome);
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        const source_choice *other = &outcome->candidates[at];
        if (outcome->left_out[at] == 0)
            continue;
        if (used)
            NOTE(self, "other-source", kind,
                 "the profile counts %s (%s), and leaves out %" PRId64
                 " of %s (%s), which measure the same work",
                 used->source->name, producer_name(used->producer), outcome->left_out[at],
                 other->source->name, producer_name(other->producer));
        else
            NOTE(self, "other-source", kind, "the profile leaves out %" PRId64 " of %s (%s)",
                 outcome->left_out[at], other->source->name, producer_name(other->producer));
    }
}

static void note_truncation(collector *self, profile_kind kind, const kind_outcome *outcome)
{
    double samples = 0;
    bool by_jdk = false;
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        samples += (double)outcome->counted[at];
        by_jdk |= outcome->counted[at] > 0 && outcome->candidates[at].producer == PRODUCER_JDK;
    }
    double percent = 100 * (double)self->model->series[kind].truncated_count / JFR_MAX(samples, 1);
    if (percent < MANY_TRUNCATED_PERCENT || self->noted_truncation)
        return;
    self->noted_truncation = true;
    NOTE(self,
         self->request.options->mark_truncated ? "marked-truncated-stacks" : "truncated-stacks",
         kind, "%.0f%% of the stacks are truncated and lack their roots; record with %s", percent,
         by_jdk ? "-XX:FlightRecorderOptions=stackdepth=1024" : "a larger jstackdepth");
}

static void note_units(const collector *self, profile_kind kind, const kind_outcome *outcome)
{
    profile_unit unit = self->model->series[kind].unit;
    if (outcome->has_mixed_units)
        NOTE(self, "mixed-units", kind,
             "the recordings weigh it in different units, so only the counts can be compared");
    else if (kind == KIND_LIVE && unit == UNIT_SAMPLES)
        NOTE(self, "no-sizes", kind,
             "these old objects have no sizes (JDK 18 added them), so totals count samples");
    else if (kind == KIND_LIVE && unit == UNIT_SAMPLED_BYTES)
        NOTE(self, "sampled-bytes", kind,
             "totals are sampled bytes: the sizes of the sampled objects alone, not "
             "an estimate of all");
    else if (kind == KIND_CPU && unit == UNIT_PLAIN)
        NOTE(self, "other-event", kind,
             "the profiler sampled an event other than CPU time, so totals count that event");
}

void note_kind(collector *self, profile_kind kind, const kind_outcome *outcome)
{
    note_other_sources(self, kind, outcome);
    if (kind == KIND_LOCK && self->idle_park_ns > 0)
        NOTE(self, "idle-parks", kind,
             "the profile leaves out %.3f s parked on conditions, futures and the like, which are "
             "idle waits",
             (double)self->idle_park_ns / 1e9);
    if (self->model->series[kind].samples.count == 0)
        return;
    for (size_t at = 0; kind == KIND_WALL && at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0 &&
            (outcome->candidates[at].source->event_sources & SOURCE_BIT(SOURCE_JDK_EXECUTION)))
            NOTE(self, "jdk-wall", kind,
                 "from the JDK this is not wall time: it samples only a few threads at "
                 "once, in Java or native code, and none that is blocked or asleep");
    }
    if (outcome->first_sample_count > 0)
        NOTE(self, "first-samples", kind,
             "the first sample of a thread older than the recording carries its whole "
             "past; %" PRId64 " such, of %" PRId64 " bytes in all, count as samples with no bytes",
             outcome->first_sample_count, outcome->first_sample_bytes);
    note_units(self, kind, outcome);
    note_truncation(self, kind, outcome);
}

static void put_kind_names(jfr_buffer *text, unsigned kinds, const char *separator)
{
    for (profile_kind kind = 0, listed = 0; kind < KIND_EVENT; kind++) {
        if (kinds & KIND_BIT(kind))
            jfr_buffer_printf(text, "%s%s", listed++ ? separator : "", kind_name(kind));
    }
}

static void note_empty_selection(const collector *self)
{
    const collect_request *request = &self->request;
    const collect_options *options = request->options;
    jfr_buffer text = {0}, held = {0};
    jfr_buffer_put_text(&text, "no samples");
    unsigned asked = options->kinds & (KIND_BIT(KIND_EVENT) - 1);
    bool is_one_kind = __builtin_popcount(asked) == 1;
    if (asked && !is_one_kind) {
        jfr_buffer_put_text(&text, " of the kinds ");
        put_kind_names(&text, asked, ", ");
    }
    if (options->event)
        jfr_buffer_printf(&text, " of the event %s", options->event);
    if (options->event && !has_event_type(self, options->event)) {
        jfr_buffer_put_text(&text, ", which is no type of the input");
        put_nearest_event_type(&text, self, options->event);
    }
    bool is_timed = request->from_ns != INT64_MIN || request->to_ns != INT64_MAX;
    if (is_timed)
        jfr_buffer_printf(&text, " in that time (the recording lasts %.3f s)",
                          (double)subtract_clamped(self->model->end_ns, self->model->start_ns) /
                              1e9);
    if (options->states || request->within_spans || options->leak || options->labels.count > 0)
        jfr_buffer_put_text(&text, " pass the filters");
    /* Of the kinds that were asked for, only the selected time is known. */
    if (!self->kinds_held && !is_timed)
        jfr_buffer_put_text(&text, "; the input holds no other profile");
    put_kind_names(&held, self->kinds_held, ",");
    jfr_diagnostic about = {.code = self->kinds_held ? "other-kinds" : "no-samples",
                            .kind =
                                is_one_kind ? kind_name((profile_kind)__builtin_ctz(asked)) : NULL,
                            .subjects = jfr_buffer_text(&held)};
    diagnose(&self->dataset->listener, about, "%s",
             text.failed ? "no samples" : jfr_buffer_text(&text));
    jfr_buffer_free(&text);
    jfr_buffer_free(&held);
}

static void note_missing_spans(const collector *self)
{
    const collect_options *options = self->request.options;
    const jfr_listener *listener = &self->dataset->listener;
    if (self->span_event_count == 0 && options->spans.count > 0)
        diagnose_note(listener, "no-span-events",
                      "the input declares %s, but has no such event: it was not enabled, or none "
                      "ended while recording",
                      options->spans.items[0]);
    else if (self->span_event_count == 0 && self->request.within_spans)
        diagnose_note(listener, "no-spans", "the input has no spans or method traces");
}

void note_losses_and_empty_result(const collector *self)
{
    note_missing_spans(self);
    self_check_report(&self->dataset->check, self->request.kinds & KIND_BIT(KIND_CPU),
                      &self->dataset->listener);
    if (self->bytes_lost > 0)
        diagnose_note(&self->dataset->listener, "jvm-loss",
                      "the JVM lost %" PRId64
                      " bytes of events while recording (jdk.DataLoss); a larger "
                      "-XX:FlightRecorderOptions=memorysize prevents that",
                      self->bytes_lost);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if ((self->request.kinds & KIND_BIT(kind)) && self->model->series[kind].samples.count > 0)
            return;
    }
    note_empty_selection(self);
}
