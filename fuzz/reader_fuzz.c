/* Every part of the reader's API on any bytes. Its fast ways must agree with its plain ones. */
#include "base/clamped.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/units.h"
#include "fuzz/digest.h"
#include "fuzz/target.h"
#include "reader/sum.h"

#include <string.h>

enum {
    MAX_ELEMENTS = 256,
    ROWS_AT_ONCE = 5,
};

typedef struct {
    const jfr_schema *schema;
    uint64_t mixed;
} row_mixer;

static void read_annotation(const jfr_annotation *annotation)
{
    const char *key;
    for (size_t at = 0; (key = jfr_annotation_key(annotation, at)); at++)
        REQUIRE(jfr_annotation_value(annotation, key));
}

static void read_type(const jfr_schema *schema, const jfr_type *type)
{
    REQUIRE(jfr_schema_find_type(schema, jfr_type_name(type)));
    for (size_t at = 0; jfr_type_annotation(type, at); at++)
        read_annotation(jfr_type_annotation(type, at));
    for (size_t index = 0; index < jfr_type_field_count(type); index++) {
        const jfr_field *field = jfr_type_field(type, index);
        REQUIRE(jfr_type_find_field(type, jfr_field_name(field)) && jfr_field_type(field));
        for (size_t at = 0; jfr_field_annotation(field, at); at++)
            read_annotation(jfr_field_annotation(field, at));
    }
    for (size_t index = 0; index < jfr_type_setting_count(type); index++)
        REQUIRE(jfr_field_name(jfr_type_setting(type, index)));
}

static size_t first_fields(const jfr_type *type, const jfr_field *fields[JFR_ROW_COLUMNS])
{
    size_t count = JFR_MIN(jfr_type_field_count(type), JFR_ROW_COLUMNS);
    for (size_t at = 0; at < count; at++)
        fields[at] = jfr_type_field(type, at);
    return count;
}

/* Unless the chunk is damaged: then the two ways may stop at different places. */
static void require_column(jfr_value object, const jfr_field *field, int64_t column)
{
    jfr_kind kind = jfr_type_kind(jfr_field_type(field));
    jfr_value value = jfr_value_field(object, field);
    int64_t expected = column;
    if (jfr_field_is_array(field))
        expected = 0;
    else if (jfr_field_is_constant(field))
        expected = (int64_t)jfr_value_field_id(object, field);
    else if (kind >= JFR_KIND_BOOLEAN && kind <= JFR_KIND_LONG)
        expected = jfr_value_long(value);
    jfr_value_ns(value);
    REQUIRE(column == expected || jfr_chunk_damage(object.chunk, NULL) != JFR_OK);
}

static void compare_columns(jfr_value array, bool only_ends)
{
    if (array.kind != JFR_KIND_ARRAY || jfr_value_count(array) > MAX_ELEMENTS)
        return;
    int64_t numbers[JFR_ROW_COLUMNS][MAX_ELEMENTS], *columns[JFR_ROW_COLUMNS];
    const jfr_field *fields[JFR_ROW_COLUMNS];
    size_t count = first_fields(array.type, fields);
    if (only_ends && count > 1) { /* As a frame's method and type are read. */
        fields[1] = jfr_type_field(array.type, jfr_type_field_count(array.type) - 1);
        count = 2;
    }
    for (size_t at = 0; at < count; at++)
        columns[at] = numbers[at];
    if (!jfr_value_columns(array, fields, count, columns))
        return;
    jfr_value element;
    jfr_items items = jfr_value_items(array);
    for (size_t index = 0; jfr_items_next(&items, &element); index++) {
        for (size_t at = 0; at < count && element.type == array.type; at++)
            require_column(element, fields[at], numbers[at][index]);
    }
}

static void read_pool(const jfr_pool *pool)
{
    for (size_t index = 0; pool && index < jfr_pool_count(pool); index++) {
        REQUIRE(jfr_pool_find(pool, jfr_pool_id(pool, index)) == index);
        size_t size;
        jfr_pool_entry_bytes(pool, index, &size);
        REQUIRE(size <= jfr_pool_stored_bytes(pool));
        jfr_value field;
        jfr_items fields = jfr_value_items(jfr_pool_value(pool, index));
        while (jfr_items_next(&fields, &field))
            compare_columns(field, index % 2);
    }
}

static void compare_row(const jfr_chunk *chunk, const jfr_row *row)
{
    jfr_event event;
    REQUIRE(jfr_chunk_event_at(chunk, row->offset_bytes, &event));
    REQUIRE(jfr_type_index(event.type) == row->tag);
    jfr_event_start_ns(&event);
    const jfr_field *fields[JFR_ROW_COLUMNS];
    size_t count = first_fields(event.type, fields);
    for (size_t at = 0; at < count; at++)
        require_column(event.value, fields[at], row->columns[at]);
}

static void compare_rows(const jfr_chunk *chunk, const jfr_query *query)
{
    size_t row_count = 0, event_count = 0;
    jfr_row rows[ROWS_AT_ONCE];
    jfr_events events = jfr_chunk_events(chunk);
    for (size_t count; (count = jfr_events_next_rows(&events, query, rows, ROWS_AT_ONCE)) > 0;) {
        for (size_t at = 0; at < count; at++)
            compare_row(chunk, &rows[at]);
        row_count += count;
    }
    jfr_event event;
    for (events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);)
        event_count++;
    REQUIRE(row_count == event_count || jfr_chunk_damage(chunk, NULL) != JFR_OK);
}

/* The same for any grouping of the rows that sums up their first column. */
static void mix_row(void *context, const jfr_row *row, uint64_t count)
{
    row_mixer *mixer = context;
    size_t columns = jfr_type_field_count(jfr_schema_type(mixer->schema, row->tag));
    uint64_t key = row->tag;
    for (size_t at = 1; at < JFR_MIN(columns, JFR_ROW_COLUMNS); at++)
        key = jfr_hash_u64((uint64_t)row->columns[at], key);
    mixer->mixed += (key | 1) * (count + (columns > 0 ? (uint64_t)row->columns[0] << 20 : 0));
}

static void compare_sums(const jfr_chunk *chunk, const jfr_query *query)
{
    row_mixer singly = {jfr_chunk_schema(chunk), 0}, summed = singly;
    jfr_events events = jfr_chunk_events(chunk), again = events;
    jfr_events_sum(&events, query, &(jfr_sum_request){0, 0, mix_row, &singly}, NULL);
    jfr_events_sum(&again, query, &(jfr_sum_request){UINT64_MAX, 0, mix_row, &summed}, NULL);
    REQUIRE(singly.mixed == summed.mixed);
}

/* Takes in each event's time, value and group, in order. Column 0 is the time, and 1 the value. */
typedef struct {
    const jfr_chunk *chunk;
    jfr_time_cells cells;
    uint64_t mixed;
} list_mixer;

static void mix_listed(void *context, const jfr_listed_event *events, size_t count)
{
    list_mixer *mixer = context;
    for (const jfr_listed_event *event = events; event < events + count; event++)
        mixer->mixed = jfr_hash_bytes(event, sizeof *event, mixer->mixed);
}

static uint32_t mix_first(void *context, const jfr_row *row)
{
    list_mixer *mixer = context;
    size_t columns =
        jfr_type_field_count(jfr_schema_type(jfr_chunk_schema(mixer->chunk), row->tag));
    if (columns < 2)
        return 0;
    int64_t time_ns = jfr_chunk_ticks_to_epoch_ns(mixer->chunk, row->columns[0]);
    bool is_inside = time_ns >= mixer->cells.from_ns && time_ns <= mixer->cells.to_ns;
    uint64_t key =
        jfr_hash_u64(is_inside ? (uint64_t)(time_ns / mixer->cells.width_ns) : 1, row->tag);
    for (size_t at = 2; at < JFR_MIN(columns, JFR_ROW_COLUMNS); at++)
        key = jfr_hash_u64((uint64_t)row->columns[at], key);
    mix_listed(mixer,
               &(jfr_listed_event){row->columns[0], (uint32_t)row->columns[1], (uint32_t)key}, 1);
    return (uint32_t)key;
}

static void compare_lists(const jfr_chunk *chunk, const jfr_query *query)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    list_mixer singly = {chunk,
                         {0, NS_PER_SECOND / 50, add_clamped(info->start_ns, info->duration_ns / 3),
                          add_clamped(info->start_ns, info->duration_ns)},
                         0};
    list_mixer listed = singly;
    for (list_mixer *mixer = &singly; mixer; mixer = mixer == &singly ? &listed : NULL) {
        jfr_events events = jfr_chunk_events(chunk);
        jfr_grouping request = {mixer == &listed ? UINT64_MAX : 0,
                                1,
                                &mixer->cells,
                                .take = mix_first,
                                .list = mix_listed,
                                .context = mixer};
        jfr_events_group(&events, query, &request, NULL);
    }
    REQUIRE(singly.mixed == listed.mixed);
}

static void read_chunk(const jfr_chunk *chunk)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    jfr_query *query;
    REQUIRE(jfr_query_new(&query, schema, NULL) == JFR_OK);
    for (size_t index = 0; index < jfr_schema_type_count(schema); index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        read_type(schema, type);
        read_pool(jfr_chunk_pool(chunk, type));
        const jfr_field *fields[JFR_ROW_COLUMNS];
        size_t count = first_fields(type, fields);
        if (jfr_type_is_event(type))
            REQUIRE(jfr_query_select(query, type, (uint32_t)index, fields, count, NULL) == JFR_OK);
    }
    compare_rows(chunk, query);
    compare_sums(chunk, query);
    compare_lists(chunk, query);
    jfr_query_free(query);

    size_t size;
    jfr_chunk_bytes(chunk, &size);
    jfr_record_totals totals = jfr_chunk_count_records(chunk, NULL, NULL);
    REQUIRE(totals.metadata_bytes + totals.checkpoint_bytes + totals.undeclared_bytes <= size);
    REQUIRE(jfr_chunk_get_info(chunk)->ticks_per_second > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    digest_of_memory(data, size);

    jfr_reader_opts opts = FUZZ_READER_OPTS;
    opts.flags = JFR_READER_DEFER_LOAD;
    jfr_reader *reader;
    REQUIRE(jfr_reader_open_memory(&reader, data, size, &opts, NULL) == JFR_OK);
    for (jfr_chunk *chunk; jfr_reader_next(reader, &chunk, NULL) != JFR_END;) {
        if (chunk && jfr_chunk_load(chunk, NULL) == JFR_OK)
            read_chunk(chunk);
        jfr_chunk_free(chunk);
    }
    jfr_reader_close(reader);
    return 0;
}
