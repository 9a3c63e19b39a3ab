#include "shrink/selection.h"

bool selection_is_lossless(const event_selection *selection)
{
    return !filters_are_set(selection->filters) && !dataset_has_range(selection->dataset);
}

/* Samples cannot be weighed without their settings, nor processes told apart without their JVMs,
 * so these outlive a time range. async-profiler states them in its first chunk only. */
static bool explains_the_range(const event_selection *selection, const jfr_chunk *chunk,
                               const jfr_type *type)
{
    if (!is_named(type, "jdk.ActiveSetting") && !is_named(type, "jdk.JVMInformation"))
        return false;
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    bool ends_before = (__int128_t)info->start_ns + info->duration_ns < selection->dataset->from_ns;
    return info->start_ns <= selection->dataset->to_ns &&
           (!ends_before || producer_of(jfr_chunk_schema(chunk)) == PRODUCER_ASYNC_PROFILER);
}

event_test selection_test_for(const event_selection *selection, const jfr_chunk *chunk,
                              const jfr_type *type)
{
    const jfr_shrink_opts *filters = selection->filters;
    event_test test = {
        .drops_all = !filters_keep_type(filters, type),
        .asks_time =
            dataset_has_range(selection->dataset) && !explains_the_range(selection, chunk, type),
        .asks_dump = (filters->flags & JFR_SHRINK_LAST_OLD_OBJECTS) && is_old_object_event(type),
        .asks_thread = filters_name_threads(filters),
        .thread = jfr_type_find_field(type, "eventThread"),
    };
    if (!test.thread && (filters->flags & JFR_SHRINK_SAMPLED_THREADS))
        test.thread = jfr_type_find_field(type, "sampledThread");
    test.asks_each = test.asks_time || test.asks_dump || test.asks_thread;
    return test;
}

static bool keeps_thread_of(const jfr_shrink_opts *filters, const jfr_event *event,
                            const jfr_field *field, jfr_idmap *verdicts)
{
    if (!field || !jfr_field_is_constant(field))
        return filters_keep_thread(filters, jfr_value_field(event->value, field));
    uint64_t id = jfr_value_field_id(event->value, field);
    uint32_t verdict = jfr_idmap_get(verdicts, id);
    if (verdict == JFR_ABSENT) {
        verdict = filters_keep_thread(filters, jfr_value_field(event->value, field));
        jfr_idmap_put(verdicts, id, verdict); /* A cache can do without. */
    }
    return verdict;
}

bool selection_keeps_event(const event_selection *selection, const event_test *test,
                           const jfr_event *event, jfr_idmap *thread_verdicts)
{
    int64_t ns = test->asks_time || test->asks_dump ? jfr_event_start_ns(event) : 0;
    if (test->asks_time && (ns < selection->dataset->from_ns || ns > selection->dataset->to_ns))
        return false;
    if (test->asks_dump && jfr_idmap_get(&selection->prescan->latest_dumps, ns) == JFR_ABSENT)
        return false;
    return !test->asks_thread ||
           keeps_thread_of(selection->filters, event, test->thread, thread_verdicts);
}
