#include "analysis/compare/work_count.h"

#include "base/nearest.h"
#include "dataset/catalog.h"

/* The type of that full name, or else the first of that simple name. */
static const jfr_type *find_event(const jfr_schema *schema, const char *name)
{
    const jfr_type *type = jfr_schema_find_type(schema, name);
    for (size_t at = 0; !jfr_type_is_event(type) && at < jfr_schema_type_count(schema); at++) {
        if (event_is_named(jfr_type_name(jfr_schema_type(schema, at)), name))
            type = jfr_schema_type(schema, at);
    }
    return jfr_type_is_event(type) ? type : NULL;
}

static jfr_status count_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                              jfr_error *err)
{
    (void)result;
    work_count *work = context;
    const jfr_type *type = find_event(jfr_chunk_schema(chunk->chunk), work->event);
    jfr_event event;
    for (jfr_events events = chunk->events; type && jfr_events_next(&events, &event);) {
        if (event.type != type)
            continue;
        int64_t time_ns = jfr_event_start_ns(&event);
        work->count += time_ns >= work->dataset->from_ns && time_ns <= work->dataset->to_ns;
    }
    if (work->count == 0)
        type_counts_add_events(&work->others, chunk);
    return work->others.failed ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_visitor work_count_visitor(work_count *work, const jfr_dataset *dataset)
{
    work->dataset = dataset;
    return (jfr_visitor){.merge = count_chunk, .context = work};
}

jfr_status work_count_check(const work_count *work, const char *run, jfr_error *err)
{
    if (work->count > 0)
        return JFR_OK;
    nearest_word nearest = nearest_to(jfr_string_of(work->event));
    JFR_VEC_FOR_EACH (other, &work->others.entries) {
        const char *dot = strrchr(other->name, '.');
        if (event_is_named(other->name, work->event))
            return jfr_fail(err, JFR_UNSUPPORTED, "%s has no event %s in the selected time", run,
                            work->event);
        nearest_word_consider(&nearest, other->name);
        nearest_word_consider(&nearest, dot ? dot + 1 : other->name);
    }
    if (nearest.best)
        return jfr_fail(err, JFR_UNSUPPORTED, "%s has no event %s to divide by; did you mean %s?",
                        run, work->event, nearest.best);
    return jfr_fail(err, JFR_UNSUPPORTED, "%s has no event %s to divide by", run, work->event);
}

void work_count_free(work_count *work)
{
    type_counts_free(&work->others);
}
