#include "profile/collect/request.h"

#include <strings.h>

static const char *const known_states[] = {"DEFAULT",
                                           "RUNNABLE",
                                           "SLEEPING",
                                           "NEW",
                                           "TERMINATED",
                                           "IN_OBJECT_WAIT",
                                           "IN_OBJECT_WAIT_TIMED",
                                           "PARKED",
                                           "PARKED_TIMED",
                                           "BLOCKED_ON_MONITOR_ENTER",
                                           "UNKNOWN",
                                           "CONTENDED",
                                           "WAITING",
                                           "BREAKPOINT",
                                           "SYSCALL"};

/* Takes the next word of a list with commas. */
static jfr_string next_state(const char **list)
{
    *list += strspn(*list, ", ");
    jfr_string word = {*list, strcspn(*list, ", ")};
    *list += word.size;
    if (word.size > 6 && strncasecmp(word.data, "STATE_", 6) == 0)
        return (jfr_string){word.data + 6, word.size - 6};
    return word;
}

static bool abbreviates(jfr_string word, jfr_string state)
{
    return word.size <= state.size && strncasecmp(word.data, state.data, word.size) == 0;
}

bool request_wants_state(const collect_request *request, jfr_string state)
{
    const char *list = request->options->states;
    if (!list)
        return true;
    for (jfr_string word; (word = next_state(&list)).size > 0;) {
        if (abbreviates(word, state))
            return true;
    }
    return false;
}

static jfr_status check_states(const char *list, jfr_error *err)
{
    for (jfr_string word; list && (word = next_state(&list)).size > 0;) {
        bool is_known = false;
        for (size_t at = 0; at < JFR_COUNT_OF(known_states); at++)
            is_known |= abbreviates(word, jfr_string_of(known_states[at]));
        if (!is_known)
            return jfr_fail(err, JFR_INVALID,
                            "'%.*s' is not a thread state; try runnable, sleeping or default",
                            JFR_STRING_ARGS(word));
    }
    return JFR_OK;
}

bool request_names_source_of(const collect_request *request, profile_kind kind)
{
    const char *name = request->options->source;
    for (size_t at = 0; name && kind != KIND_EVENT && at < kind_source_count; at++) {
        const kind_source *source = &kind_sources[at];
        for (producer_kind producer = 0; source->kind == kind && producer < PRODUCER_COUNT;
             producer++) {
            if ((source->producers & PRODUCER_BIT(producer)) &&
                source_is_named(source, producer, name))
                return true;
        }
    }
    return false;
}

static unsigned implied_kinds(const collect_options *options)
{
    if (options->event)
        return KIND_BIT(KIND_EVENT);
    if (options->states)
        return KIND_BIT(KIND_CPU) | KIND_BIT(KIND_WALL);
    return default_kinds(options->every_kind);
}

static jfr_status apply_source(collect_request *request, jfr_error *err)
{
    const collect_options *options = request->options;
    unsigned affected = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if ((request->kinds & KIND_BIT(kind)) && request_names_source_of(request, kind))
            affected |= KIND_BIT(kind);
    }
    if (!affected)
        return jfr_fail(
            err, JFR_INVALID,
            "'%s' is not a source of this kind of profile. Name an event type "
            "such as jdk.ObjectAllocationSample, or jdk, async-profiler, datadog or jfrkit",
            options->source);
    if (options->first_kind_only)
        request->kinds = affected;
    return JFR_OK;
}

static jfr_status check_labels(const collect_options *options, jfr_error *err)
{
    for (size_t at = 0; at < options->labels.count; at++) {
        if (!strchr(options->labels.items[at], '='))
            return jfr_fail(err, JFR_INVALID, "a label must be KEY=VALUE");
    }
    return JFR_OK;
}

bool request_names_span(const collect_request *request, const jfr_type *type)
{
    jfr_text_list names = request->options->spans;
    for (size_t at = 0; at < names.count; at++) {
        if (event_is_named(jfr_type_name(type), names.items[at]) ||
            event_is_named(jfr_type_modern_name(type), names.items[at]))
            return true;
    }
    return false;
}

void request_fit_spans(collect_request *request)
{
    request->fits_spans = request->keeps_threads = request->needs_times = true;
    request->timed_event_event_sources = SOURCE_BIT(SOURCE_COUNT) - 1;
}

jfr_status request_make(collect_request *request, const collect_options *options, int64_t from_ns,
                        int64_t to_ns, jfr_error *err)
{
    *request = (collect_request){
        .options = options,
        .kinds = options->kinds ? options->kinds : implied_kinds(options),
        .from_ns = from_ns,
        .to_ns = to_ns,
        .within_spans = options->has_latency || options->tag,
    };
    JFR_TRY(check_states(options->states, err));
    JFR_TRY(check_labels(options, err));
    if (options->source)
        JFR_TRY(apply_source(request, err));
    request->event_sources = event_sources_of_kinds(request->kinds);
    request->keeps_threads = options->key_fields & KEY_THREAD;
    if (options->key_fields & KEY_EVENT_TIMES)
        request->timed_event_event_sources = SOURCE_BIT(SOURCE_COUNT) - 1;
    else if (options->leak)
        request->timed_event_event_sources = SOURCE_BIT(SOURCE_MALLOC);
    request->needs_times = request->timed_event_event_sources || options->bucket_ns > 0 ||
                           options->fits_cells || from_ns != INT64_MIN || to_ns != INT64_MAX;
    bool names_labels = options->labels.count > 0 || options->by_labels.count > 0;
    request->reads_labels = names_labels || (options->key_fields & (KEY_LABELS | KEY_TRACE_IDS));
    if (request->within_spans || names_labels || options->spans.count > 0)
        request_fit_spans(request);
    return JFR_OK;
}
