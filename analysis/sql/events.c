#include "analysis/sql/events.h"

#include "analysis/sql/known_columns.h"
#include "analysis/table/decoder.h"
#include "base/units.h"
#include "dataset/chunk_context.h"

enum {
    ROWS_AT_ONCE = 512
};

typedef struct {
    const jfr_type *type;
    bool is_sums;
    event_columns columns;
} bound_type;

/* A decoder reads a type in one way, so one that is named both with and without its sums takes a
 * second pass over the chunk. */
typedef struct {
    const event_store *store;
    bool is_second;
    JFR_VEC(bound_type) types; /* By their batches' tags. */
    batch_set batches;
    printer limits;
} chunk_pass;

typedef struct {
    chunk_pass passes[2];
    event_count *counts;
    size_t used_bytes; /* Its share of the store's, until it is merged. */
} chunk_tables;

static bool is_named(const event_store *store, const jfr_type *type, bool is_sums)
{
    return query_names_table(&store->queries->all, jfr_type_modern_name(type), is_sums);
}

static bool is_in_pass(const chunk_pass *pass, const jfr_type *type)
{
    if (!jfr_type_is_event(type))
        return false;
    return is_named(pass->store, type, false)
               ? !pass->is_second || is_named(pass->store, type, true)
               : !pass->is_second && is_named(pass->store, type, true);
}

static jfr_status bind_columns(void *context, const jfr_type *type, batch_request *request,
                               jfr_error *err)
{
    chunk_pass *pass = context;
    bool is_sums = pass->is_second || !is_named(pass->store, type, false);
    if (!jfr_vec_push(&pass->types, (bound_type){.type = type, .is_sums = is_sums}))
        return jfr_fail_nomem(err);
    event_columns *columns = &pass->types.items[pass->types.count - 1].columns;
    event_columns_make(columns, type, is_sums, pass->store->queries);
    *request = (batch_request){(uint32_t)pass->types.count - 1, &columns->decoded};
    return columns->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static bool states_configuration(const jfr_type *type)
{
    for (size_t at = 0; at < jfr_type_setting_count(type); at++) {
        const jfr_field *setting = jfr_type_setting(type, at);
        const char *value = jfr_setting_default(setting);
        if (strcmp(jfr_field_name(setting), "period") == 0 && value &&
            (strcmp(value, "beginChunk") == 0 || strcmp(value, "endChunk") == 0))
            return true;
    }
    const char *name = jfr_type_modern_name(type);
    return strcmp(name, "jdk.ActiveSetting") == 0 || strcmp(name, "jdk.ActiveRecording") == 0;
}

static jfr_status charge(event_store *store, chunk_tables *result, size_t bytes, jfr_error *err)
{
    result->used_bytes += bytes;
    if (atomic_fetch_add(&store->used_bytes, bytes) + bytes <= store->memory_bytes)
        return JFR_OK;
    store->is_over_limit = true;
    jfr_buffer limit = {0};
    jfr_put_size(&limit, (double)store->memory_bytes);
    fail_and_advise(&store->dataset->listener, "sql-memory", err,
                    "the events that the query names take more than its %s of memory; name fewer "
                    "columns, or read a table's sums, as in ExecutionSample" SUMS_SUFFIX,
                    jfr_buffer_text(&limit));
    jfr_buffer_free(&limit);
    return JFR_LIMIT;
}

static jfr_status read_events(event_store *store, const jfr_dataset_chunk *chunk,
                              chunk_tables *result, batch_decoder *decoder, jfr_error *err)
{
    jfr_stretch_skipper events = chunk_skipper(chunk, decoder->query);
    jfr_row rows[ROWS_AT_ONCE];
    size_t charged = 0;
    for (size_t first = 0, fetched = 0, count; !decoder->printer.overflowed; first += count) {
        if (first == fetched) {
            first = 0;
            if ((fetched = jfr_skipper_next_rows(&events, rows, ROWS_AT_ONCE)) == 0)
                break;
        }
        count = fetched - first;
        JFR_TRY(decoder_add(decoder, rows + first, &count, err));
        size_t bytes =
            batch_set_row_bytes(&decoder->batches) + batch_set_dictionary_bytes(&decoder->batches);
        JFR_TRY(charge(store, result, bytes - charged, err));
        charged = bytes;
    }
    return JFR_OK;
}

static jfr_status decode_pass(event_store *store, const jfr_dataset_chunk *chunk,
                              chunk_tables *result, chunk_pass *pass, jfr_error *err)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    batch_decoder decoder;
    jfr_status status = decoder_init(&decoder, store->dataset, chunk, bind_columns, pass, err);
    for (size_t at = 0; status == JFR_OK && at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (is_in_pass(pass, type))
            status = decoder_select(&decoder, type,
                                    store->keeps_configuration && states_configuration(type), err);
    }
    if (status == JFR_OK && decoder.query)
        status = read_events(store, chunk, result, &decoder, err);
    pass->batches = decoder_take(&decoder);
    pass->limits = (printer){.chunk = chunk->chunk,
                             .cut_nesting = decoder.printer.cut_nesting,
                             .overflowed = decoder.printer.overflowed};
    decoder_free(&decoder);
    return status;
}

/* Reading each event's time takes longer than counting it. */
static event_count *count_events(const event_store *store, const jfr_dataset_chunk *chunk)
{
    event_count *counts =
        calloc(jfr_schema_type_count(jfr_chunk_schema(chunk->chunk)) + 1, sizeof *counts);
    const jfr_dataset *dataset = store->dataset;
    bool reads_times = dataset_has_range(dataset) ||
                       query_has(&store->queries->all, "firstTime_ns", "") ||
                       query_has(&store->queries->all, "lastTime_ns", "");
    jfr_event event;
    for (jfr_events events = chunk->events; counts && jfr_events_next(&events, &event);) {
        int64_t time_ns = reads_times ? jfr_event_start_ns(&event) : 0;
        if (time_ns < dataset->from_ns || time_ns > dataset->to_ns)
            continue;
        event_count *of = &counts[jfr_type_index(event.type)];
        of->first_ns = of->count ? JFR_MIN(of->first_ns, time_ns) : time_ns;
        of->last_ns = of->count++ ? JFR_MAX(of->last_ns, time_ns) : time_ns;
    }
    return counts;
}

static bool counts_all_types(const event_store *store)
{
    return query_has(&store->queries->all, "event_types", "");
}

static jfr_status decode_chunk(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                               void **out, jfr_error *err)
{
    (void)worker;
    event_store *store = context;
    chunk_tables *result = *out = calloc(1, sizeof *result);
    if (!result || (counts_all_types(store) && !(result->counts = count_events(store, chunk))))
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < JFR_COUNT_OF(result->passes); at++) {
        result->passes[at] = (chunk_pass){.store = store, .is_second = at == 1};
        JFR_TRY(decode_pass(store, chunk, result, &result->passes[at], err));
    }
    return JFR_OK;
}

static uint64_t table_key(uint32_t type, bool is_sums)
{
    return (uint64_t)type << 1 | is_sums;
}

const event_table *event_store_table(const event_store *store, const event_type *type, bool is_sums)
{
    uint32_t index = jfr_idmap_get(&store->table_indexes,
                                   table_key((uint32_t)(type - store->types.list.items), is_sums));
    return index == JFR_ABSENT ? NULL : store->tables.items[index];
}

/* Begins it if it is new. NULL when memory runs out. */
static event_table *table_of(event_store *store, uint32_t type, bool is_sums)
{
    uint32_t index = jfr_idmap_get(&store->table_indexes, table_key(type, is_sums));
    if (index != JFR_ABSENT)
        return store->tables.items[index];
    if (type == JFR_ABSENT || !jfr_vec_reserve(&store->tables, store->tables.count + 1))
        return NULL;
    event_table *table = event_table_new(type, is_sums, store->stacks);
    if (!table)
        return NULL;
    store->tables.items[store->tables.count++] = table;
    return jfr_idmap_put(&store->table_indexes, table_key(type, is_sums),
                         (uint32_t)store->tables.count - 1)
               ? table
               : NULL;
}

static bool merge_pass(event_store *store, const jfr_dataset_chunk *chunk, chunk_pass *pass)
{
    printer_end_chunk(&pass->limits, &store->dataset->listener);
    uint32_t *stack_numbers = NULL;
    if (stack_array_count(&pass->batches.stacks) > 0) {
        if (!jfr_vec_reserve(&store->stack_numbers, store->stack_numbers.count + 1) ||
            !(stack_numbers = stack_store_add(store->stacks, &pass->batches.stacks)))
            return false;
        store->stack_numbers.items[store->stack_numbers.count++] = stack_numbers;
    }
    JFR_VEC_FOR_EACH (each, &pass->batches.list) {
        const bound_type *bound = &pass->types.items[(*each)->tag];
        const char *name = jfr_type_modern_name(bound->type);
        event_table *table =
            table_of(store, event_types_add(&store->types, jfr_string_of(name)), bound->is_sums);
        if (!table)
            return false;
        if (bound->columns.decoded.cut_short && table->parts.count == 0)
            diagnose_too_many_fields(&store->dataset->listener,
                                     jfr_chunk_get_info(chunk->chunk)->file, name);
        table_part part = {.rows = *each, .stack_numbers = stack_numbers, .stream = chunk->stream};
        *each = NULL;
        if (!event_table_add_part(table, &bound->columns, part))
            return false;
    }
    return true;
}

static jfr_status merge_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                              jfr_error *err)
{
    event_store *store = context;
    chunk_tables *tables = result;
    size_t known_frame_bytes = stack_store_bytes(store->stacks), chunk_frame_bytes = 0;
    if (!event_types_add_chunk(&store->types, chunk, tables->counts,
                               query_has(&store->queries->all, "settings", "")))
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < JFR_COUNT_OF(tables->passes); at++) {
        chunk_frame_bytes += stack_array_bytes(&tables->passes[at].batches.stacks);
        if (!merge_pass(store, chunk, &tables->passes[at]))
            return jfr_fail_nomem(err);
    }
    /* The rows stay. The chunk's stacks go, as the store has each of them once. */
    store->used_bytes += stack_store_bytes(store->stacks) - known_frame_bytes;
    tables->used_bytes = chunk_frame_bytes;
    return JFR_OK;
}

static void release_chunk(void *context, void *result)
{
    event_store *store = context;
    chunk_tables *tables = result;
    for (chunk_pass *pass = tables->passes; pass < tables->passes + JFR_COUNT_OF(tables->passes);
         pass++) {
        JFR_VEC_FOR_EACH (each, &pass->types)
            event_columns_free(&each->columns);
        jfr_vec_free(&pass->types);
        batch_set_free(&pass->batches);
    }
    store->used_bytes -= tables->used_bytes;
    free(tables->counts);
    free(tables);
}

jfr_visitor event_store_visitor(event_store *store, const jfr_dataset *dataset)
{
    store->dataset = dataset;
    return (jfr_visitor){decode_chunk, merge_chunk, release_chunk, store};
}

void event_store_end_scan(event_store *store)
{
    JFR_VEC_FOR_EACH (each, &store->tables) {
        JFR_VEC_FOR_EACH (part, &(*each)->parts)
            part->process = (uint32_t)jfr_dataset_process_of(store->dataset, part->stream);
        if (!counts_all_types(store))
            store->types.list.items[(*each)->type].count = (*each)->event_count;
    }
}

static bool complete_table(event_store *store, event_table *table)
{
    const event_type *type = &store->types.list.items[table->type];
    event_columns declared = {0};
    if (type->type && table->parts.count == 0)
        event_columns_make(&declared, type->type, table->is_sums, store->queries);
    bool is_whole =
        event_table_add_columns(table, &declared) && add_known_columns(table, type, store->queries);
    event_columns_free(&declared);
    return is_whole;
}

static bool publish_as(sqlite3 *db, event_table *table, const char *name)
{
    char *full = sqlite3_mprintf("%s%s", name, table->is_sums ? SUMS_SUFFIX : "");
    bool is_added = full && sql_add_table(db, full, &table->table) == SQLITE_OK;
    sqlite3_free(full);
    return is_added;
}

jfr_status event_store_publish(event_store *store, sqlite3 *db, jfr_error *err)
{
    if (!add_known_types(&store->types))
        return jfr_fail_nomem(err);
    for (uint32_t number = 0; number < store->types.list.count; number++) {
        const event_type *type = &store->types.list.items[number];
        for (int is_sums = 0; is_sums < 2; is_sums++) {
            if (!query_names_table(&store->queries->all, type->name, is_sums))
                continue;
            event_table *table = table_of(store, number, is_sums);
            bool has_simple_name = event_types_find(&store->types, type->simple_name) == type;
            if (!table || !complete_table(store, table) || !publish_as(db, table, type->name) ||
                (has_simple_name && !publish_as(db, table, type->simple_name)))
                return jfr_fail_nomem(err);
        }
    }
    return JFR_OK;
}

void event_store_free(event_store *store)
{
    JFR_VEC_FOR_EACH (each, &store->tables)
        event_table_free(*each);
    jfr_vec_free(&store->tables);
    jfr_idmap_free(&store->table_indexes);
    JFR_VEC_FOR_EACH (each, &store->stack_numbers)
        free(*each);
    jfr_vec_free(&store->stack_numbers);
    event_types_free(&store->types);
}
