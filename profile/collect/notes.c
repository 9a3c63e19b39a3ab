/* What the user should know in order to read the profile rightly. */
#include "profile/collect/collector.h"

#include <inttypes.h>
#include <stdio.h>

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

/* The best source that counts among the JDK's, or among the profilers'; or NULL. */
static const source_choice *counted_of(const kind_outcome *outcome, bool of_jdk)
{
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0 &&
            (outcome->candidates[at].producer == PRODUCER_JDK) == of_jdk)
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
    for (size_t at = 0; at < outcome->candidate_count; at++)
        samples += (double)outcome->counted[at];
    double percent = 100 * (double)outcome->truncated_count / JFR_MAX(samples, 1);
    if (percent < MANY_TRUNCATED_PERCENT || self->noted_truncation)
        return;
    self->noted_truncation = true;
    const char *side = self->request.options->side;
    NOTE(self,
         self->request.options->mark_truncated ? "marked-truncated-stacks" : "truncated-stacks",
         kind, "%.0f%% of the stacks%s%s are truncated and lack their roots; record with %s",
         percent, side ? " of " : "", side ? side : "",
         counted_of(outcome, true) ? "-XX:FlightRecorderOptions=stackdepth=1024"
                                   : "a larger jstackdepth");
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

static void note_parks(const collector *self)
{
    double busy = (double)self->busy_park_ns / 1e9, idle = (double)self->idle_park_ns / 1e9;
    jfr_buffer caller = {0};
    if (self->longest_park_caller) {
        jfr_buffer_put_text(&caller, ", such as in ");
        put_location_name(&caller, self->model, self->longest_park_caller);
    }
    if (self->busy_park_ns > 0)
        NOTE(
            self, "other-parks", KIND_LOCK,
            "the profile leaves out %.3f s for which threads doing work were parked on conditions, "
            "futures and the like%s, and %.3f s of idle waits",
            busy, jfr_buffer_text(&caller), idle);
    else if (self->idle_park_ns > 0)
        NOTE(self, "idle-parks", KIND_LOCK,
             "the profile leaves out %.3f s parked on conditions, futures and the like, which are "
             "idle waits",
             idle);
    jfr_buffer_free(&caller);
}

/* What keeps events of this type out of the recording, or "". */
static void describe_limits(char *text, size_t size, event_limits limits, bool has_events)
{
    if (limits.was_disabled && !limits.was_enabled)
        snprintf(text, size, "%s", has_events ? "" : "all"); /* Another recorder may have them. */
    else if (limits.threshold_ns > 0)
        snprintf(text, size, "those under %g ms%s", (double)limits.threshold_ns / 1e6,
                 limits.was_throttled ? ", and some others by a throttle," : "");
    else
        snprintf(text, size, "%s", limits.was_throttled ? "some, by a throttle," : "");
}

/* Events with the same limits are named together. */
static void note_limits(const collector *self, profile_kind kind)
{
    const listed_event *events = kind_definition_of(kind)->events;
    char limits[MAX_KIND_EVENTS][80];
    size_t count = 0;
    for (; events[count].event; count++)
        describe_limits(limits[count], sizeof limits[count], self->limits[kind][count],
                        self->outcomes[kind].counted_types >> count & 1);
    jfr_buffer text = {0};
    for (size_t first = 0; first < count; first++) {
        if (!limits[first][0])
            continue;
        jfr_buffer_printf(&text, "%s%s of %s", text.size ? "; " : "", limits[first],
                          events[first].event);
        for (size_t other = first + 1; other < count; other++) {
            if (strcmp(limits[other], limits[first]) != 0)
                continue;
            jfr_buffer_printf(&text, ", %s", events[other].event);
            limits[other][0] = '\0';
        }
    }
    if (text.size > 0)
        NOTE(self, "thresholds", kind,
             "the recording's settings hid events, which may add up to much: %s",
             jfr_buffer_text(&text));
    jfr_buffer_free(&text);
}

static void note_listed_events(const collector *self, profile_kind kind,
                               const kind_outcome *outcome)
{
    if (outcome->idle_total > 0)
        NOTE(self, "idle-waits", kind,
             "the profile leaves out %.3f s for which threads were idle, as a pool's are between "
             "tasks",
             (double)outcome->idle_total / 1e9);
    const source_choice *profiler = kind == KIND_WAIT ? counted_of(outcome, false) : NULL;
    bool by_jdk = counted_of(outcome, true);
    if (profiler)
        NOTE(self, "profiler-waits", kind, "%s records only waits for locks; %s",
             producer_name(profiler->producer),
             by_jdk ? "where it does so in place of the JDK, waits for conditions and futures are "
                      "missing"
                    : "the JDK's recorder also has sockets, files, sleeps and conditions");
    if (by_jdk || !profiler)
        note_limits(self, kind);
}

void note_kind(collector *self, profile_kind kind)
{
    const kind_outcome *outcome = &self->outcomes[kind];
    note_other_sources(self, kind, outcome);
    if (kind == KIND_LOCK)
        note_parks(self);
    if (rule_of_kind(kind))
        note_listed_events(self, kind, outcome);
    if (!outcome->has_samples)
        return;
    for (size_t at = 0; kind == KIND_WALL && at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0 &&
            (outcome->candidates[at].source->event_sources & SOURCE_BIT(SOURCE_JDK_EXECUTION)))
            NOTE(self, "jdk-wall", kind,
                 "from the JDK this is not wall time: it samples only a few threads at "
                 "once, in Java or native code, and none that is blocked or asleep");
        if (outcome->counted[at] > 0 && self->wall_scale > 1 &&
            (outcome->candidates[at].source->event_sources & SOURCE_BIT(SOURCE_DATADOG_WALL)))
            NOTE(self, "scaled-wall", kind,
                 "Datadog samples only some threads at each tick, so totals are estimates: "
                 "scaled to all threads, by up to %.1f",
                 self->wall_scale);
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
        if (self->outcomes[kind].has_samples)
            return;
    }
    note_empty_selection(self);
}
