#include "shrink/prescan.h"

/* What the query picks. */
enum {
    TAG_DUMP,
    TAG_LOCK,
    TAG_NONE,
    ROWS = 256,
};

typedef struct {
    int64_t latest_dump_ns;
    jfr_record_totals totals;
    uint64_t selected_count;
    JFR_VEC(uint64_t) borrowed_stacks;
    const jfr_type *stack_type;
    bool failed;
    bool is_active[]; /* For each of the schema's types: it has events that are kept. */
} chunk_findings;

typedef struct {
    prescan_result *prescan;
    const jfr_dataset *dataset;
    const jfr_shrink_opts *filters;
    size_t first_input;
    JFR_VEC(int64_t) latest_dump_ns; /* By stream. */
} prescanner;

static uint32_t tag_of(const jfr_chunk *chunk, const jfr_type *type, const jfr_shrink_opts *filters)
{
    const char *name = jfr_type_modern_name(type);
    if ((filters->flags & JFR_SHRINK_LAST_OLD_OBJECTS) && is_old_object_event(type))
        return TAG_DUMP;
    bool is_lock = strcmp(name, "jdk.JavaMonitorEnter") == 0 || strcmp(name, "jdk.ThreadPark") == 0;
    return is_lock && jfr_chunk_get_info(chunk)->minor == 0 && filters_keep_type(filters, type)
               ? TAG_LOCK
               : TAG_NONE;
}

static jfr_status find_active_types(const jfr_dataset_chunk *scanned,
                                    const jfr_shrink_opts *filters, chunk_findings *findings,
                                    jfr_query *query, jfr_error *err)
{
    const jfr_chunk *chunk = scanned->chunk;
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    size_t type_count = jfr_schema_type_count(schema);
    uint64_t *counts = calloc(type_count + 1, sizeof *counts);
    if (!counts)
        return jfr_fail_nomem(err);
    findings->totals = jfr_chunk_count_records(chunk, counts, NULL);
    jfr_status status = chunk_context_find(scanned, counts, err);
    for (size_t index = 0; index < type_count && status == JFR_OK; index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        if (counts[index] == 0)
            continue;
        findings->is_active[index] = filters_keep_type(filters, type);
        uint32_t tag = tag_of(chunk, type, filters);
        if (tag == TAG_NONE)
            continue;
        const jfr_field *id = jfr_type_find_field(type, "stackTrace");
        status = jfr_query_select(query, type, tag, &id, 1, err);
        findings->selected_count += counts[index];
    }
    free(counts);
    return status;
}

static void note_row(const prescanner *self, const jfr_chunk *chunk, const jfr_row *row,
                     chunk_findings *findings)
{
    jfr_event event;
    if (row->tag == TAG_LOCK) {
        uint64_t id = (uint64_t)row->columns[0];
        if (id && !jfr_chunk_constant(chunk, findings->stack_type, id).kind)
            findings->failed |= !jfr_vec_push(&findings->borrowed_stacks, id);
    } else if (jfr_chunk_event_at(chunk, row->offset_bytes, &event)) {
        int64_t ns = jfr_event_start_ns(&event);
        if (ns <= self->dataset->to_ns)
            findings->latest_dump_ns = JFR_MAX(findings->latest_dump_ns, ns);
    }
}

static jfr_status look_at_chunk(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                                void **result, jfr_error *err)
{
    (void)worker;
    const prescanner *self = context;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    chunk_findings *findings = calloc(1, sizeof *findings + jfr_schema_type_count(schema));
    if (!findings)
        return jfr_fail_nomem(err);
    *result = findings;
    findings->latest_dump_ns = INT64_MIN;
    findings->stack_type = jfr_schema_find_type(schema, "jdk.types.StackTrace");
    jfr_query *query;
    JFR_TRY(jfr_query_new(&query, schema, err));
    jfr_status status = find_active_types(chunk, self->filters, findings, query, err);
    jfr_events events = chunk->events;
    jfr_row rows[ROWS];
    /* Asking for no more rows than there are spares the rest of the chunk. */
    for (uint64_t left = findings->selected_count; status == JFR_OK && left > 0;) {
        size_t count = jfr_events_next_rows(&events, query, rows, JFR_MIN(left, ROWS));
        for (size_t at = 0; at < count; at++)
            note_row(self, chunk->chunk, &rows[at], findings);
        left = count ? left - count : 0;
    }
    jfr_query_free(query);
    return findings->failed ? jfr_fail_nomem(err) : status;
}

static bool add_thread_names(jfr_interner *names, const jfr_chunk *chunk)
{
    const jfr_type *type = jfr_schema_find_type(jfr_chunk_schema(chunk), "java.lang.Thread");
    const jfr_pool *pool = type ? jfr_chunk_pool(chunk, type) : NULL;
    for (size_t at = 0; pool && at < jfr_pool_count(pool); at++) {
        jfr_string name = jfr_value_string(jfr_value_get(jfr_pool_value(pool, at), "javaName"));
        if (name.size && jfr_intern(names, name.data, name.size) == JFR_ABSENT)
            return false;
    }
    return true;
}

static jfr_status add_findings(void *context, const jfr_dataset_chunk *chunk, void *result,
                               jfr_error *err)
{
    prescanner *self = context;
    prescan_result *prescan = self->prescan;
    const chunk_findings *findings = result;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    for (size_t index = 0; index < jfr_schema_type_count(schema); index++) {
        if (findings->is_active[index] &&
            !prescan_add(&prescan->active_types, jfr_schema_type(schema, index)))
            return jfr_fail_nomem(err);
    }
    if ((filters_are_set(self->filters) && !filter_names_add(&prescan->declared, schema)) ||
        (filters_name_threads(self->filters) &&
         !add_thread_names(&prescan->thread_names, chunk->chunk)))
        return jfr_fail_nomem(err);
    const jfr_type *setting = jfr_schema_find_type(schema, "jdk.ActiveSetting");
    for (size_t at = 0; at < chunk->setting_count && findings->is_active[jfr_type_index(setting)];
         at++) {
        const jfr_type *named = jfr_schema_type_by_id(schema, chunk->settings[at].type_id);
        if (named && !prescan_add(&prescan->named_types, named))
            return jfr_fail_nomem(err);
    }
    JFR_VEC_FOR_EACH (id, &findings->borrowed_stacks) {
        if (!jfr_idmap_put(&prescan->borrowed_stacks, *id, 0))
            return jfr_fail_nomem(err);
    }
    while (self->latest_dump_ns.count <= chunk->stream) {
        if (!jfr_vec_push(&self->latest_dump_ns, INT64_MIN))
            return jfr_fail_nomem(err);
    }
    int64_t *latest = &self->latest_dump_ns.items[chunk->stream];
    *latest = JFR_MAX(*latest, findings->latest_dump_ns);
    const jfr_record_totals *totals = &findings->totals;
    size_sum_add(&prescan->metadata, (size_sum){totals->metadata_count, totals->metadata_bytes});
    size_sum_add(&prescan->undeclared,
                 (size_sum){totals->undeclared_count, totals->undeclared_bytes});
    if (self->first_input == SIZE_MAX)
        self->first_input = chunk->input;
    prescan->is_merge |= chunk->input != self->first_input;
    prescan->earliest_ns =
        JFR_MIN(prescan->earliest_ns, jfr_chunk_get_info(chunk->chunk)->start_ns);
    return JFR_OK;
}

static void release_findings(void *context, void *result)
{
    (void)context;
    jfr_vec_free(&((chunk_findings *)result)->borrowed_stacks);
    free(result);
}

static jfr_status find_latest_dumps(prescanner *self, jfr_error *err)
{
    size_t process_count = self->dataset->streams.processes.count;
    int64_t *latest = malloc((process_count + 1) * sizeof *latest);
    if (!latest)
        return jfr_fail_nomem(err);
    for (size_t process = 0; process <= process_count; process++)
        latest[process] = INT64_MIN;
    for (size_t stream = 0; stream < self->latest_dump_ns.count; stream++) {
        int64_t *of_process = &latest[self->dataset->streams.list.items[stream].process];
        *of_process = JFR_MAX(*of_process, self->latest_dump_ns.items[stream]);
    }
    bool fits = true;
    for (size_t process = 0; process < process_count && fits; process++)
        fits = jfr_idmap_put(&self->prescan->latest_dumps, (uint64_t)latest[process], 0);
    free(latest);
    return fits ? JFR_OK : jfr_fail_nomem(err);
}

/* A directory is a merge too, unless it is one JVM's repository. */
static bool has_processes_in_several_files(const stream_table *streams)
{
    JFR_VEC_FOR_EACH (stream, &streams->list) {
        const stream_info *first = streams->list.items;
        if (stream->first_file != first->first_file && stream->process != first->process)
            return true;
    }
    return false;
}

jfr_status prescan_run(prescan_result *prescan, jfr_dataset *dataset,
                       const jfr_shrink_opts *filters, jfr_error *err)
{
    prescan->earliest_ns = INT64_MAX;
    prescanner self = {
        .prescan = prescan, .dataset = dataset, .filters = filters, .first_input = SIZE_MAX};
    jfr_visitor visitor = {look_at_chunk, add_findings, release_findings, &self};
    jfr_status status = jfr_dataset_scan(dataset, &visitor, 1, err);
    if (status == JFR_OK)
        status = find_latest_dumps(&self, err);
    prescan->is_merge |= has_processes_in_several_files(&dataset->streams);
    jfr_vec_free(&self.latest_dump_ns);
    return status;
}

void prescan_free(prescan_result *prescan)
{
    jfr_interner_free(&prescan->active_types);
    jfr_interner_free(&prescan->named_types);
    filter_names_free(&prescan->declared);
    jfr_interner_free(&prescan->thread_names);
    jfr_idmap_free(&prescan->latest_dumps);
    jfr_idmap_free(&prescan->borrowed_stacks);
    *prescan = (prescan_result){0};
}
