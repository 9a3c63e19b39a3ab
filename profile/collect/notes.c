/* What the user should know in order to read the profile rightly. */
#include "profile/collect/collector.h"

#include <inttypes.h>

enum {
    MANY_TRUNCATED_PERCENT = 2
};

#define NOTE(self, ...) say(&(self)->messages, MESSAGE_NOTE, __VA_ARGS__)

static const source_choice *best_counted(const kind_outcome *outcome)
{
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0)
            return &outcome->candidates[at];
    }
    return NULL;
}

static void say_what_was_left_out(const collector *self, profile_kind kind,
                                  const kind_outcome *outcome)
{
    const source_choice *used = best_counted(outcome);
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        const source_choice *other = &outcome->candidates[at];
        if (outcome->left_out[at] == 0)
            continue;
        if (used)
            NOTE(self,
                 "--%s counts %s (%s), and leaves out %" PRId64
                 " of %s (%s), which measure the same work; --source chooses otherwise",
                 kind_option(kind), used->source->name, producer_name(used->producer),
                 outcome->left_out[at], other->source->name, producer_name(other->producer));
        else
            NOTE(self, "--%s leaves out %" PRId64 " of %s (%s); --source chooses them",
                 kind_option(kind), outcome->left_out[at], other->source->name,
                 producer_name(other->producer));
    }
}

static void say_if_truncated(collector *self, profile_kind kind, const kind_outcome *outcome)
{
    double samples = 0;
    bool by_jdk = false;
    for (size_t at = 0; at < outcome->candidate_count; at++) {
        samples += (double)outcome->counted[at];
        by_jdk |= outcome->counted[at] > 0 && outcome->candidates[at].producer == PRODUCER_JDK;
    }
    double percent = 100 * (double)self->model->series[kind].truncated_count / JFR_MAX(samples, 1);
    if (percent < MANY_TRUNCATED_PERCENT || self->said_truncated)
        return;
    self->said_truncated = true;
    NOTE(self, "%.0f%% of the --%s stacks are truncated and lack their roots; record with %s%s",
         percent, kind_option(kind),
         by_jdk ? "-XX:FlightRecorderOptions=stackdepth=1024" : "a larger jstackdepth",
         self->request.options->mark_truncated ? "" : ", or set them apart with --mark-truncated");
}

static void say_what_totals_mean(const collector *self, profile_kind kind,
                                 const kind_outcome *outcome)
{
    profile_unit unit = self->model->series[kind].unit;
    if (outcome->has_mixed_units)
        NOTE(self,
             "the recordings weigh --%s in different units, so only the counts can be compared",
             kind_option(kind));
    else if (kind == KIND_LIVE && unit == UNIT_SAMPLES)
        NOTE(self, "these old objects have no sizes (JDK 18 added them), so --live --total counts "
                   "samples");
    else if (kind == KIND_LIVE && unit == UNIT_SAMPLED_BYTES)
        NOTE(self, "--live totals are sampled bytes: the sizes of the sampled objects alone, not "
                   "an estimate of all");
    else if (kind == KIND_CPU && unit == UNIT_PLAIN)
        NOTE(self,
             "the profiler sampled an event other than CPU time, so --cpu totals count that event");
}

void say_kind_notes(collector *self, profile_kind kind, const kind_outcome *outcome)
{
    say_what_was_left_out(self, kind, outcome);
    if (kind == KIND_LOCK && self->idle_park_ns > 0)
        NOTE(self,
             "--lock leaves out %.3f s parked on conditions, futures and the like, which are idle "
             "waits; --event jdk.ThreadPark --weight duration shows every park",
             (double)self->idle_park_ns / 1e9);
    if (self->model->series[kind].samples.count == 0)
        return;
    for (size_t at = 0; kind == KIND_WALL && at < outcome->candidate_count; at++) {
        if (outcome->counted[at] > 0 &&
            (outcome->candidates[at].source->event_sources & SOURCE_BIT(SOURCE_JDK_EXECUTION)))
            NOTE(self, "--wall from the JDK is not wall time: it samples only a few threads at "
                       "once, in Java or native code, and none that is blocked or asleep");
    }
    if (outcome->first_sample_count > 0)
        NOTE(self,
             "in --alloc, the first sample of a thread older than the recording carries its whole "
             "past; %" PRId64 " such, of %" PRId64 " bytes in all, count as samples with no bytes",
             outcome->first_sample_count, outcome->first_sample_bytes);
    say_what_totals_mean(self, kind, outcome);
    say_if_truncated(self, kind, outcome);
}

/* Of the kinds that were asked for, only the selected time is known. */
static void put_kinds_held(jfr_buffer *text, const collector *self, bool is_timed)
{
    unsigned kinds = 0;
    for (producer_kind producer = 0; producer < PRODUCER_COUNT; producer++) {
        for (event_source_id event_source = 0; event_source < SOURCE_CHOSEN_EVENT; event_source++)
            kinds |= self->events_held[producer][event_source] > 0
                         ? kinds_of_event_sources(SOURCE_BIT(event_source), producer)
                         : 0;
    }
    if (kinds)
        jfr_buffer_put_text(text, "; the input holds samples for");
    else if (!is_timed)
        jfr_buffer_put_text(text, "; the input holds no other profile");
    for (profile_kind kind = 0, listed = 0; kind < KIND_COUNT; kind++) {
        if (kinds & KIND_BIT(kind))
            jfr_buffer_printf(text, "%s --%s", listed++ ? "," : "", kind_option(kind));
    }
}

static void say_selection_is_empty(const collector *self)
{
    const collect_request *request = &self->request;
    const collect_options *options = request->options;
    jfr_buffer text = {0};
    jfr_buffer_put_text(&text, "no samples");
    for (profile_kind kind = 0; kind < KIND_EVENT; kind++) {
        if (options->kinds & KIND_BIT(kind))
            jfr_buffer_printf(&text, " for --%s", kind_option(kind));
    }
    if (options->event)
        jfr_buffer_printf(&text, " of the event %s", options->event);
    bool is_timed = request->from_ns != INT64_MIN || request->to_ns != INT64_MAX;
    if (is_timed)
        jfr_buffer_printf(&text, " in that time (the recording lasts %.3f s)",
                          (double)subtract_clamped(self->model->end_ns, self->model->start_ns) /
                              1e9);
    if (options->states || request->within_spans || options->leak)
        jfr_buffer_put_text(&text, " pass the filters");
    put_kinds_held(&text, self, is_timed);
    NOTE(self, "%s; `jfrkit summary` lists its events", jfr_buffer_text(&text));
    jfr_buffer_free(&text);
}

void say_closing_notes(const collector *self)
{
    self_check_say(&self->check, &self->messages);
    if (self->bytes_lost > 0)
        NOTE(self,
             "the JVM lost %" PRId64 " bytes of events while recording (jdk.DataLoss); a larger "
             "-XX:FlightRecorderOptions=memorysize prevents that",
             self->bytes_lost);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if ((self->request.kinds & KIND_BIT(kind)) && self->model->series[kind].samples.count > 0)
            return;
    }
    say_selection_is_empty(self);
}
