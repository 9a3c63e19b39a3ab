#include "shrink/reduce.h"

#include "base/cursor.h"
#include "base/format.h"
#include "base/units.h"
#include "dataset/catalog.h"
#include "shrink/transcode.h"

enum {
    SMALL_ENCODED_BYTES = 1 << 20,
};

static uint64_t hash_text(jfr_string text, uint64_t seed)
{
    return jfr_hash_bytes(text.data, text.size, seed);
}

/* ---- The chunk as a whole ---- */

static void read_metadata_record(reduced_chunk *reduced, const uint8_t *bytes, size_t size)
{
    jfr_cursor chunk = jfr_cursor_over(bytes, size);
    jfr_cursor_take(&chunk, jfr_load_big_endian(bytes + JFR_HEADER_METADATA, 8));
    jfr_cursor record = chunk;
    uint64_t record_size = jfr_cursor_varint(&record);
    if (record.failed || record_size > jfr_cursor_left(&chunk) ||
        jfr_cursor_varint(&record) != JFR_RECORD_METADATA ||
        record.pos >
            chunk.pos + record_size) { /* The reader recovered it, so it equals no other. */
        reduced->schema_fingerprint = (fingerprint){reduced->serial, 0};
        return;
    }
    record.end = chunk.pos + record_size;
    reduced->metadata_bytes = record_size;
    jfr_cursor_varint(&record); /* Start. */
    jfr_cursor_varint(&record); /* Duration. */
    reduced->facts.metadata_id = jfr_cursor_varint(&record);
    reduced->schema_fingerprint = fingerprint_of(record.pos, jfr_cursor_left(&record));
}

static void read_facts(reduced_chunk *reduced, const jfr_dataset_chunk *source,
                       const prescan_result *prescan)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(source->chunk);
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(source->chunk, &size);
    uint64_t place[] = {source->file, info->index, info->offset_bytes};
    reduced->serial = fingerprint_of(place, sizeof place).low;
    reduced->input_bytes = info->size_bytes;

    reduced->facts = (jfr_chunk_facts){.start_ns = info->start_ns,
                                       .duration_ns = info->duration_ns,
                                       .start_ticks = info->start_ticks,
                                       .ticks_per_second = info->ticks_per_second,
                                       .major = info->major ? info->major : 2,
                                       .minor = info->major ? info->minor : 0};
    if (prescan->is_merge) {
        reduced->facts.start_ticks =
            (int64_t)((uint64_t)info->start_ns - (uint64_t)prescan->earliest_ns);
        reduced->facts.ticks_per_second = NS_PER_SECOND;
    }
    read_metadata_record(reduced, bytes, size);
}

/* ---- Events ---- */

static void find_plain_types(const transcoder *self, plain_types *plain)
{
    const jfr_schema *schema = self->reduced->schema;
    for (uint64_t id = JFR_RECORD_CHECKPOINT + 1; id < PLAIN_TYPE_IDS; id++) {
        const jfr_type *type = jfr_schema_type_by_id(schema, id);
        if (!type || !jfr_type_is_event(type))
            continue;
        const event_test *test = &self->plans[jfr_type_index(type)].test;
        if (!test->drops_all && !test->asks_each)
            plain->index_plus_one[id] = (uint32_t)jfr_type_index(type) + 1;
    }
}

static void copy_events(transcoder *self, jfr_events events, const event_selection *selection)
{
    reduced_chunk *reduced = self->reduced;
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(self->chunk, &size);
    plain_types plain = {0};
    find_plain_types(self, &plain);
    jfr_idmap thread_verdicts = {0};
    for (jfr_event event; !self->failure && jfr_events_next(&events, &event);) {
        size_t index = jfr_type_index(event.type);
        const event_test *test = &self->plans[index].test;
        size_sum_add(&reduced->types[index].before, (size_sum){1, event.size_bytes});
        if (test->drops_all ||
            (test->asks_each && !selection_keeps_event(selection, test, &event, &thread_verdicts)))
            continue;
        transcode_event(self, &event, index);
        const uint8_t *rest = transcode_plain_events(self, event.value.limit, &plain);
        events = jfr_chunk_events_between(self->chunk, (size_t)(rest - bytes), size);
    }
    jfr_idmap_free(&thread_verdicts);
}

/* ---- Constants ---- */

static void copy_whole_pools(transcoder *self)
{
    for (size_t index = 0; index < jfr_schema_type_count(self->reduced->schema); index++) {
        const copy_plan *plan = &self->plans[index];
        if (plan->policy == POOL_KEPT_WHOLE)
            transcode_whole_pool(self, plan->type);
    }
}

static void copy_borrowed_stacks(transcoder *self, const jfr_idmap *borrowed)
{
    const jfr_type *type = jfr_schema_find_type(self->reduced->schema, "jdk.types.StackTrace");
    const jfr_pool *pool = borrowed->count ? jfr_chunk_pool(self->chunk, type) : NULL;
    for (size_t index = 0; pool && index < jfr_pool_count(pool); index++) {
        if (jfr_idmap_get(borrowed, jfr_pool_id(pool, index)) != JFR_ABSENT)
            transcode_constant(self, type, jfr_pool_id(pool, index));
    }
}

static void hash_thread_names(const transcoder *self)
{
    JFR_VEC_FOR_EACH (node, &self->reduced->nodes) {
        if (node->policy != POOL_OF_THREADS || !node->is_defined)
            continue;
        jfr_value thread =
            jfr_chunk_constant(self->chunk, self->plans[node->type].type, node->source_id);
        node->names_hash =
            hash_text(jfr_value_string(jfr_value_get(thread, "javaName")),
                      hash_text(jfr_value_string(jfr_value_get(thread, "osName")), 0));
    }
}

static size_sum distinct_entries(const jfr_pool *pool, size_sum stored)
{
    size_sum distinct = {jfr_pool_count(pool), 0};
    if (distinct.count == stored.count)
        return stored;
    for (size_t index = 0; index < distinct.count; index++) {
        size_t size;
        jfr_pool_entry_bytes(pool, index, &size);
        distinct.bytes += jfr_varint_size(jfr_pool_id(pool, index)) + size;
    }
    return distinct;
}

/* With no entry left over, what is left of the bytes is the pool's own header. */
static size_sum size_sum_minus(size_sum a, size_sum b)
{
    if (a.count <= b.count)
        return (size_sum){0};
    return (size_sum){a.count - b.count, a.bytes - JFR_MIN(a.bytes, b.bytes)};
}

static void note_kept_events(reduced_chunk *reduced)
{
    unsigned sources = 0;
    for (size_t index = 0; index < jfr_schema_type_count(reduced->schema); index++) {
        if (reduced->types[index].events_kept == 0)
            continue;
        reduced->events_kept += reduced->types[index].events_kept;
        sources |=
            event_sources_of_type(jfr_type_modern_name(jfr_schema_type(reduced->schema, index)));
    }
    /* An old object states the time of its snapshot; the others go by their chunk's end. */
    reduced->has_live_objects = sources & LIVE_SOURCES & ~SOURCE_BIT(SOURCE_OLD_OBJECT);
    reduced->has_tlab_events = sources & SOURCE_BIT(SOURCE_TLAB);
}

static void count_what_is_left(const transcoder *self)
{
    reduced_chunk *reduced = self->reduced;
    for (size_t index = 0; index < jfr_schema_type_count(reduced->schema); index++) {
        const jfr_type *type = self->plans[index].type;
        const jfr_pool *pool = jfr_chunk_pool(self->chunk, type);
        if (!pool)
            continue;
        size_sum stored = {jfr_pool_stored_count(pool), jfr_pool_stored_bytes(pool)};
        size_sum distinct = distinct_entries(pool, stored);
        size_sum_add(&reduced->duplicate, size_sum_minus(stored, distinct));
        size_sum_add(&reduced->unreachable, size_sum_minus(distinct, self->pools[index].reached));
    }
}

/* ---- Reduced chunks ---- */

/* Growing page by page would cost a fifth of the time. What is not touched costs nothing. */
static void presize(encoded_values *encoded, size_t chunk_bytes)
{
    encoded->literals.data = jfr_alloc_large(chunk_bytes);
    encoded->literals.capacity = encoded->literals.data ? chunk_bytes : 0;
    encoded->relocations.items =
        jfr_alloc_large(chunk_bytes / 2 * sizeof *encoded->relocations.items);
    encoded->relocations.capacity = encoded->relocations.items ? chunk_bytes / 2 : 0;
}

/* A batch may hold many small reduced chunks, which should not keep a huge page each. */
static void trim(encoded_values *encoded)
{
    size_t relocation_bytes = encoded->relocations.count * sizeof *encoded->relocations.items;
    if (encoded->literals.size + relocation_bytes > SMALL_ENCODED_BYTES)
        return;
    encoded_values small = {0};
    if (jfr_buffer_reserve(&small.literals, encoded->literals.size + ENCODED_SLACK) &&
        jfr_vec_reserve(&small.relocations, encoded->relocations.count + 1)) {
        jfr_buffer_put(&small.literals, encoded->literals.data, encoded->literals.size);
        if (relocation_bytes)
            memcpy(small.relocations.items, encoded->relocations.items, relocation_bytes);
        small.relocations.count = encoded->relocations.count;
        encoded_values large = *encoded;
        *encoded = small;
        small = large;
    }
    encoded_values_free(&small);
}

static void fill_reduced(transcoder *self, const jfr_dataset_chunk *source,
                         const event_selection *selection)
{

    presize(&self->reduced->events, self->reduced->input_bytes);
    presize(&self->reduced->constants, self->reduced->input_bytes);
    copy_events(self, source->events, selection);
    copy_whole_pools(self);
    copy_borrowed_stacks(self, &selection->prescan->borrowed_stacks);
    transcode_postponed(self);
    if (self->failure)
        return;
    hash_thread_names(self);
    note_kept_events(self->reduced);
    count_what_is_left(self);
    trim(&self->reduced->events);
    trim(&self->reduced->constants);
}

static jfr_status explain_failure(const transcoder *self, jfr_error *err)
{
    const char *file = jfr_chunk_get_info(self->chunk)->file;
    if (self->failure == JFR_LIMIT)
        return jfr_fail(err, JFR_LIMIT, "%s: a chunk has more than %d constants in use", file,
                        MAX_NODES);
    if (self->failure == JFR_UNSUPPORTED)
        return jfr_fail(
            err, JFR_UNSUPPORTED,
            "%s: a field of %s holds ticks but is not a long, so a merge cannot "
            "convert it to its clock; shrink this file alone, or leave those events out",
            file, jfr_type_name(self->refused_type));
    return self->failure ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_status reduced_make(reduced_chunk **out, const jfr_dataset_chunk *source,
                        const event_selection *selection, jfr_error *err)
{
    reduced_chunk *reduced = *out = calloc(1, sizeof *reduced);
    if (!reduced)
        return jfr_fail_nomem(err);
    reduced->schema = jfr_schema_retain(jfr_chunk_schema(source->chunk));
    reduced->types = calloc(jfr_schema_type_count(reduced->schema) + 1, sizeof *reduced->types);
    read_facts(reduced, source, selection->prescan);

    jfr_arena arena = {0};
    transcoder self;
    transcoder_init(&self, reduced, source->chunk, plans_make(&arena, source->chunk, selection),
                    selection->prescan->earliest_ns);
    if (!self.failure)
        fill_reduced(&self, source, selection);
    transcoder_free(&self);
    jfr_arena_free(&arena);
    return explain_failure(&self, err);
}

bool reduced_place(reduced_chunk *reduced, const jfr_dataset_chunk *chunk)
{
    reduced->stream = chunk->stream;
    const jfr_type *type = jfr_schema_find_type(reduced->schema, "jdk.ActiveSetting");
    if (!type || reduced->types[jfr_type_index(type)].events_kept == 0)
        return true;
    /* The hash is the same for the same settings, in any order and however often each is stated. */
    jfr_idmap seen = {0};
    bool has_memory = true;
    for (size_t at = 0; at < chunk->setting_count && has_memory; at++) {
        const jfr_setting *setting = &chunk->settings[at];
        uint64_t hash = hash_text(setting->value, hash_text(setting->name, setting->type_id));
        if (jfr_idmap_get(&seen, hash) == JFR_ABSENT)
            reduced->settings_hash += hash;
        has_memory = jfr_idmap_put(&seen, hash, 0);
    }
    jfr_idmap_free(&seen);
    return has_memory;
}
