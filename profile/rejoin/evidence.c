#include "profile/rejoin/evidence.h"

#include "profile/collect/constants.h"

enum {
    /* Of one chunk. More would add time, and hardly any new callers. */
    MAX_EVENTS = 1 << 16,
    MAX_STACKS = 2048,
    ROWS_PER_BATCH = 256,
};

typedef struct {
    uint64_t stack_id, thread_id;
    uint64_t type_index;
} event_key;

typedef struct {
    chunk_constants constants;
    thread_stacks stacks; /* In the chunk's numbers. */
} chunk_evidence;

typedef struct {
    const evidence_scan *scan;
    const jfr_dataset_chunk *chunk;
    const jfr_schema *schema;
    jfr_interner keys;       /* The distinct event_keys. */
    JFR_VEC(int64_t) counts; /* Of each. */
} chunk_reading;

static bool is_collected(const chunk_reading *reading, const jfr_type *type)
{
    for (const event_rule *rule = event_rules; rule < event_rules + event_rule_count; rule++) {
        if (strcmp(rule->event, jfr_type_name(type)) == 0 &&
            (rule->producers & PRODUCER_BIT(producer_of(reading->schema))))
            return !(possible_event_sources(rule->event_source) &
                     ~reading->scan->collected_sources);
    }
    return false;
}

static jfr_status select_types(const chunk_reading *reading, jfr_query *query, jfr_error *err)
{
    for (uint32_t index = 0; index < jfr_schema_type_count(reading->schema); index++) {
        const jfr_type *type = jfr_schema_type(reading->schema, index);
        const jfr_field *fields[] = {stack_field_of(type), thread_field_of(type)};
        if (jfr_type_is_event(type) && fields[0] && fields[1] && !is_collected(reading, type))
            JFR_TRY(jfr_query_select(query, type, index, fields, JFR_COUNT_OF(fields), err));
    }
    return JFR_OK;
}

static jfr_status count_events(chunk_reading *reading, const jfr_query *query, jfr_error *err)
{
    jfr_events events = reading->chunk->events;
    jfr_row rows[ROWS_PER_BATCH];
    for (size_t seen = 0, count = 1; seen < MAX_EVENTS && count > 0; seen += count) {
        count = jfr_events_next_rows(&events, query, rows, ROWS_PER_BATCH);
        for (const jfr_row *row = rows; row < rows + count; row++) {
            if (row->columns[0] == 0)
                continue;
            event_key key = {(uint64_t)row->columns[0], (uint64_t)row->columns[1], row->tag};
            uint32_t index = jfr_intern(&reading->keys, &key, sizeof key);
            if (index == JFR_ABSENT ||
                (index == reading->counts.count && !jfr_vec_push(&reading->counts, 0)))
                return jfr_fail_nomem(err);
            reading->counts.items[index]++;
        }
    }
    return JFR_OK;
}

/* Every nth stack of each thread, beginning with its first. */
static bool request_stacks(const chunk_reading *reading, constant_finder *finder,
                           thread_stacks *stacks)
{
    size_t step = reading->counts.count / MAX_STACKS + 1;
    jfr_idmap seen_by_thread = {0};
    bool ok = true;
    for (uint32_t index = 0; ok && index < reading->counts.count; index++) {
        const event_key *key = (const void *)jfr_interner_key(&reading->keys, index).data;
        uint32_t seen =
            jfr_idmap_get(&seen_by_thread, key->thread_id) + 1; /* JFR_ABSENT gives 0. */
        ok = jfr_idmap_put(&seen_by_thread, key->thread_id, seen);
        if (seen % step != 0)
            continue;
        const jfr_type *type = jfr_schema_type(reading->schema, key->type_index);
        thread_stack wanted = {request_stack(finder, stack_field_of(type), key->stack_id),
                               find_thread(finder, thread_field_of(type), key->thread_id),
                               reading->counts.items[index]};
        ok = ok && (wanted.stack == JFR_ABSENT || jfr_vec_push(stacks, wanted));
    }
    jfr_idmap_free(&seen_by_thread);
    return ok;
}

static jfr_status resolve_stacks(const chunk_reading *reading, chunk_evidence *evidence,
                                 jfr_error *err)
{
    constant_finder *finder =
        finder_new(&evidence->constants, reading->chunk->chunk, &reading->scan->request);
    if (!finder)
        return jfr_fail_nomem(err);
    bool ok = request_stacks(reading, finder, &evidence->stacks);
    decode_requested_stacks(finder, reading->chunk->spare_jobs + 1);
    JFR_VEC_FOR_EACH (each, &evidence->stacks)
        each->stack = find_stack(finder, each->stack);
    JFR_TRY(finder_finish(finder, err));
    return ok ? JFR_OK : jfr_fail_nomem(err);
}

static jfr_status work(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                       void **result, jfr_error *err)
{
    (void)worker;
    chunk_evidence *evidence = *result = calloc(1, sizeof *evidence);
    if (!evidence)
        return jfr_fail_nomem(err);
    chunk_reading reading = {context, chunk, .schema = jfr_chunk_schema(chunk->chunk)};
    jfr_query *query;
    JFR_TRY(jfr_query_new(&query, reading.schema, err));
    jfr_status status = select_types(&reading, query, err);
    if (status == JFR_OK)
        status = count_events(&reading, query, err);
    if (status == JFR_OK && reading.counts.count > 0)
        status = resolve_stacks(&reading, evidence, err);
    jfr_query_free(query);
    jfr_interner_free(&reading.keys);
    jfr_vec_free(&reading.counts);
    return status;
}

static jfr_status merge(void *context, const jfr_dataset_chunk *chunk, void *result, jfr_error *err)
{
    (void)chunk;
    const evidence_scan *scan = context;
    chunk_evidence *evidence = result;
    if (evidence->stacks.count == 0)
        return JFR_OK;
    constant_numbers numbers;
    bool ok =
        merge_constants(scan->model, &evidence->constants, scan->request.options->style, &numbers);
    JFR_VEC_FOR_EACH (each, &evidence->stacks) {
        ok = ok &&
             jfr_vec_push(scan->found, (thread_stack){numbers.stacks[each->stack],
                                                      numbers.threads[each->thread], each->count});
    }
    constant_numbers_free(&numbers);
    return ok ? JFR_OK : jfr_fail_nomem(err);
}

static void release(void *context, void *result)
{
    (void)context;
    chunk_evidence *evidence = result;
    chunk_constants_free(&evidence->constants);
    jfr_vec_free(&evidence->stacks);
    free(evidence);
}

jfr_visitor evidence_visitor(evidence_scan *scan, profile *model, const jfr_dataset *dataset,
                             const collect_options *options, thread_stacks *found)
{
    *scan = (evidence_scan){.model = model, .request = {.options = options}, .found = found};
    /* Options that do not fit are for the collector to report. */
    collect_request asked;
    jfr_error unused;
    if (request_make(&asked, options, dataset->from_ns, dataset->to_ns, &unused) == JFR_OK &&
        !dataset_has_range(dataset) && !options->states && !asked.within_spans &&
        options->labels.count == 0) {
        /* Where only the first kind with samples is kept, only the very first is sure to be. */
        unsigned kinds = options->first_kind_only ? asked.kinds & -asked.kinds : asked.kinds;
        scan->collected_sources = event_sources_of_kinds(kinds);
    }
    return (jfr_visitor){work, merge, release, scan};
}
