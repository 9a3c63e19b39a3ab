/* Reads the live-object events of each chunk. */
#include "analysis/leaks/analysis.h"
#include "dataset/chunk_context.h"

enum {
    ROWS_AT_ONCE = 256,
    TAG_SNAPSHOT = LIVE_SOURCE_COUNT,
    TAG_DIRECT_BUFFER,
    TAG_SETTING,
    TAG_COLLECTOR,
    TAG_CONTEXT,
    /* Paths share their links in the file, and are written out in full here. */
    BASE_LINKS = 1 << 20,
    LINKS_PER_CHUNK_BYTE = 4,
};

typedef struct {
    uint32_t tag, offset_bytes;
} found_event;

typedef JFR_VEC(found_event) found_events;

static jfr_status select_live_events(const jfr_schema *schema, jfr_query **query, jfr_error *err)
{
    const jfr_type *old_objects = jfr_schema_find_type(schema, live_source_name(LIVE_JDK));
    JFR_TRY(jfr_query_new(query, schema, err));
    JFR_TRY(chunk_context_select(*query, schema, TAG_CONTEXT, err));
    JFR_TRY(jfr_query_select(*query, old_objects,
                             jfr_type_find_field(old_objects, "weight") ? LIVE_AGENT : LIVE_JDK,
                             NULL, 0, err));
    for (live_source source = LIVE_DATADOG; source <= LIVE_ASYNC_PROFILER; source++)
        JFR_TRY(jfr_query_select(*query, jfr_schema_find_type(schema, live_source_name(source)),
                                 source, NULL, 0, err));
    JFR_TRY(jfr_query_select(*query, jfr_schema_find_type(schema, "jfrkit.DirectBuffer"),
                             TAG_DIRECT_BUFFER, NULL, 0, err));
    JFR_TRY(jfr_query_select(*query, jfr_schema_find_type(schema, "jdk.GCConfiguration"),
                             TAG_COLLECTOR, NULL, 0, err));
    if (producer_of(schema) == PRODUCER_JFRKIT)
        JFR_TRY(jfr_query_select(*query, jfr_schema_find_type(schema, "jdk.ActiveSetting"),
                                 TAG_SETTING, NULL, 0, err));
    return jfr_query_select(*query, jfr_schema_find_type(schema, "jfrkit.Snapshot"), TAG_SNAPSHOT,
                            NULL, 0, err);
}

static bool is_jdk_chunk_without_old_objects(const jfr_chunk *chunk)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    return producer_of(schema) == PRODUCER_JDK &&
           !jfr_chunk_pool(chunk, jfr_schema_find_type(schema, "jdk.types.OldObject"));
}

/* False when memory runs out. */
static bool take_row(found_events *found, const jfr_dataset_chunk *chunk, const jfr_row *row)
{
    if ((row->tag == TAG_CONTEXT || row->tag == TAG_SETTING) && !chunk_context_add_row(chunk, row))
        return false;
    return row->tag == TAG_CONTEXT ||
           jfr_vec_push(found, (found_event){row->tag, row->offset_bytes});
}

static jfr_status find_events(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                              void **result, jfr_error *err)
{
    (void)worker;
    const leak_analysis *analysis = context;
    if (analysis->options.quick && is_jdk_chunk_without_old_objects(chunk->chunk))
        return JFR_OK;
    found_events *found = *result = calloc(1, sizeof *found);
    if (!found)
        return jfr_fail_nomem(err);
    jfr_query *query = NULL;
    jfr_status status = select_live_events(jfr_chunk_schema(chunk->chunk), &query, err);
    jfr_stretch_skipper events = chunk_skipper(chunk, query);
    jfr_row rows[ROWS_AT_ONCE];
    for (size_t count;
         status == JFR_OK && (count = jfr_skipper_next_rows(&events, rows, ROWS_AT_ONCE));)
        for (const jfr_row *row = rows; row < rows + count; row++)
            if (!take_row(found, chunk, row))
                status = jfr_fail_nomem(err);
    chunk_context_of(chunk)->is_complete = true;
    jfr_query_free(query);
    return status;
}

static void release_events(void *context, void *result)
{
    (void)context;
    jfr_vec_free((found_events *)result);
    free(result);
}

static int64_t size_field(const jfr_event *event, const char *name)
{
    int64_t size = jfr_value_long(jfr_event_get(event, name));
    return JFR_MAX(size, 0);
}

static void read_old_object(leak_analysis *analysis, const jfr_event *event, leak_sample *sample)
{
    sample->snapshot_ns = jfr_event_start_ns(event);
    sample->size = size_field(event, "objectSize");
    sample->weight = size_field(event, "weight");
    sample->path =
        read_path(analysis, jfr_event_get(event, "object"), jfr_event_get(event, "root"));
    if (sample->source != LIVE_AGENT)
        return;
    sample->identity[1] = jfr_value_long(jfr_event_get(event, "sampleId"));
    if (sample->is_direct) {
        sample->identity[0] = 0;
        sample->size = size_field(event, "capacity");
    } else {
        sample->is_existing = jfr_event_get(event, "eventThread").kind == JFR_KIND_NULL;
    }
}

/* A profiler writes all that is alive as it ends a chunk. */
static void read_profilers_object(const jfr_event *event, leak_sample *sample)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(event->value.chunk);
    sample->snapshot_ns = chunk_end_ns(info);
    sample->size = size_field(event, sample->source == LIVE_DATADOG ? "size" : "allocationSize");
    double weight = (double)sample->size * jfr_value_double(jfr_event_get(event, "weight"));
    sample->weight = weight > 0 ? round_clamped(weight) : 0;
}

static void read_sample(leak_analysis *analysis, const jfr_event *event, uint32_t tag,
                        uint32_t stream)
{
    live_source source = tag == TAG_DIRECT_BUFFER ? LIVE_AGENT : tag;
    bool is_old_object = source == LIVE_AGENT || source == LIVE_JDK;
    jfr_value allocated = jfr_event_get(event, "allocationTime");
    if (allocated.kind == JFR_KIND_NULL)
        allocated = jfr_event_get(event, "startTime");
    jfr_value name = jfr_event_get(event, is_old_object ? "object.type.name" : "objectClass.name");
    leak_sample sample = {
        .allocated_ns = jfr_value_ns(allocated),
        .identity = {jfr_value_long(allocated),
                     jfr_value_long(jfr_event_get(event, "eventThread.javaThreadId"))},
        .source = source,
        .is_direct = tag == TAG_DIRECT_BUFFER,
        .stream = stream,
        .chunk = analysis->chunk_count,
        .class_name = leaks_add_string(analysis, jfr_value_string(name)),
        .stack = read_stack(analysis, jfr_event_get(event, "stackTrace")),
    };
    if (is_old_object)
        read_old_object(analysis, event, &sample);
    else
        read_profilers_object(event, &sample);
    /* So that no difference of two times overflows. */
    sample.snapshot_ns = JFR_MAX(sample.snapshot_ns, 0);
    sample.allocated_ns = JFR_MAX(0, JFR_MIN(sample.allocated_ns, sample.snapshot_ns));
    analysis->failed |= !jfr_vec_push(&analysis->samples, sample);
}

static jfr_string text_field(const jfr_event *event, const char *name)
{
    return jfr_value_string(jfr_event_get(event, name));
}

static search_end search_end_of(jfr_string text)
{
    if (jfr_string_is(text, "complete"))
        return SEARCH_COMPLETE;
    if (jfr_string_is(text, "pause budget"))
        return SEARCH_OUT_OF_TIME;
    if (jfr_string_is(text, "memory budget"))
        return SEARCH_OUT_OF_MEMORY;
    return text.size > 0 ? SEARCH_FAILED : SEARCH_UNKNOWN;
}

static void read_snapshot(leak_analysis *analysis, const jfr_event *event, uint32_t stream)
{
    int64_t time_ns = jfr_event_start_ns(event);
    jfr_string reason = text_field(event, "reason");
    snapshot_mark mark = {
        .time_ns = JFR_MAX(time_ns, 0),
        .heap_used = size_field(event, "heapUsed"),
        .heap_after_gc = size_field(event, "heapAfterGc"),
        .heap_max = size_field(event, "heapMax"),
        .heap_reached = size_field(event, "reachedBytes"),
        .direct_used = size_field(event, "directUsed"),
        .stream = stream,
        .reason = leaks_add_string(analysis, reason),
        .search = search_end_of(text_field(event, "searchEnd")),
        .roots_cut_short = jfr_value_long(jfr_event_get(event, "rootsCutShort")),
        .is_heap_full =
            jfr_string_is(reason, "exhaustion") || jfr_string_is(reason, "heap nearly full"),
    };
    if (mark.search != SEARCH_UNKNOWN)
        mark.search_ns = jfr_value_ns(jfr_event_get(event, "searchTime"));
    mark.is_uncollected = mark.heap_max > 0 && mark.heap_after_gc == 0;
    analysis->failed |= !jfr_vec_push(&analysis->marks, mark);
}

static void read_setting(leak_analysis *analysis, const jfr_event *event, uint32_t stream)
{
    while (!analysis->failed && analysis->settings.count <= stream)
        analysis->failed |= !jfr_vec_push(&analysis->settings, (leak_settings){0});
    if (analysis->failed)
        return;
    leak_settings *settings = &analysis->settings.items[stream];
    jfr_string name = text_field(event, "name"), value = text_field(event, "value");
    /* Only once: the name is a constant, and would have every chunk's pools indexed. */
    if (!settings->has_collector) {
        jfr_string collector = text_field(event, "oldCollector");
        settings->has_collector = collector.size > 0;
        settings->is_shenandoah = jfr_string_is(collector, "Shenandoah");
    }
    settings->has_live |= jfr_string_is(name, "live");
    settings->has_roots |= jfr_string_is(name, "roots") && jfr_string_is(value, "true");
    settings->has_existing |= jfr_string_is(name, "existing") && jfr_string_is(value, "true");
    settings->has_evidence |= jfr_string_is(name, "evidence") && jfr_string_contains(value, "heap");
}

static jfr_status read_events(void *context, const jfr_dataset_chunk *chunk, void *result,
                              jfr_error *err)
{
    leak_analysis *analysis = context;
    const found_events *found = result;
    if (!found || found->count == 0)
        return JFR_OK;
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk->chunk);
    analysis->chunk_count++;
    analysis->links_left = BASE_LINKS + info->size_bytes * LINKS_PER_CHUNK_BYTE;
    analysis->layout.type = NULL;
    jfr_idmap_clear(&analysis->methods);
    jfr_idmap_clear(&analysis->known_stacks);
    jfr_idmap_clear(&analysis->known_steps);
    JFR_VEC_FOR_EACH (each, found) {
        jfr_event event;
        if (!jfr_chunk_event_at(chunk->chunk, each->offset_bytes, &event))
            continue;
        if (each->tag == TAG_SNAPSHOT)
            read_snapshot(analysis, &event, chunk->stream);
        else if (each->tag == TAG_SETTING || each->tag == TAG_COLLECTOR)
            read_setting(analysis, &event, chunk->stream);
        else
            read_sample(analysis, &event, each->tag, chunk->stream);
    }
    find_holders(analysis);
    if (analysis->links_left == 0)
        add_note(analysis, "a chunk's paths from GC roots are past the limit on their total "
                           "length, so some reachable objects have no path");
    return analysis->failed ? jfr_fail_nomem(err) : JFR_OK;
}

const jfr_visitor *leak_analysis_visitor(leak_analysis *analysis)
{
    analysis->visitor = (jfr_visitor){find_events, read_events, release_events, analysis};
    return &analysis->visitor;
}
