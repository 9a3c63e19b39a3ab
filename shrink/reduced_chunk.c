#include "shrink/reduced_chunk.h"

#include "base/cursor.h"
#include "base/format.h"
#include "base/units.h"
#include "shrink/transcode.h"

#include <xxhash.h>

enum {
    SMALL_TAPE_BYTES = 1 << 20,
};

fingerprint fingerprint_of(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (fingerprint){hash.low64, hash.high64};
}

static uint64_t hash_text(jfr_value text, uint64_t seed)
{
    jfr_string string = jfr_value_string(text);
    return jfr_hash_bytes(string.data, string.size, seed);
}

/* ---- The chunk as a whole ---- */

static void read_metadata_record(chunk_part *part, const uint8_t *bytes, size_t size)
{
    jfr_cursor chunk = jfr_cursor_over(bytes, size);
    jfr_cursor_take(&chunk, jfr_load_big_endian(bytes + JFR_HEADER_METADATA, 8));
    jfr_cursor record = chunk;
    uint64_t record_size = jfr_cursor_varint(&record);
    if (record.failed || record_size > jfr_cursor_left(&chunk) ||
        jfr_cursor_varint(&record) != JFR_RECORD_METADATA ||
        record.pos > chunk.pos + record_size) { /* The reader mended it: like no other, then. */
        part->schema_print = (fingerprint){part->serial, 0};
        return;
    }
    record.end = chunk.pos + record_size;
    part->metadata_bytes = record_size;
    jfr_cursor_varint(&record); /* Start. */
    jfr_cursor_varint(&record); /* Duration. */
    part->facts.metadata_id = jfr_cursor_varint(&record);
    part->schema_print = fingerprint_of(record.pos, jfr_cursor_left(&record));
}

static void read_facts(chunk_part *part, const walk_chunk *source, const input_survey *survey)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(source->chunk);
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(source->chunk, &size);
    uint64_t place[] = {source->file, info->index, info->offset_bytes};
    part->serial = fingerprint_of(place, sizeof place).low;
    part->input_bytes = info->size_bytes;

    part->facts = (jfr_chunk_facts){.start_ns = info->start_ns,
                                    .duration_ns = info->duration_ns,
                                    .start_ticks = info->start_ticks,
                                    .ticks_per_second = info->ticks_per_second,
                                    .major = info->major ? info->major : 2,
                                    .minor = info->major ? info->minor : 0};
    if (survey->is_merge) {
        part->facts.start_ticks =
            (int64_t)((uint64_t)info->start_ns - (uint64_t)survey->earliest_ns);
        part->facts.ticks_per_second = NS_PER_SECOND;
    }
    read_metadata_record(part, bytes, size);
}

/* ---- Events ---- */

/* The same for the same settings, in any order and however often each is stated. */
static void note_setting(transcriber *self, const jfr_event *event, jfr_idmap *seen)
{
    uint64_t hash = (uint64_t)jfr_value_long(jfr_event_get(event, "id"));
    hash = hash_text(jfr_event_get(event, "value"), hash_text(jfr_event_get(event, "name"), hash));
    if (jfr_idmap_get(seen, hash) != JFR_ABSENT)
        return;
    self->part->settings_hash += hash;
    if (!jfr_idmap_put(seen, hash, 0))
        self->failure = JFR_NOMEM;
}

static void find_plain_types(const transcriber *self, const jfr_type *setting, plain_types *plain)
{
    const jfr_schema *schema = self->part->schema;
    for (uint64_t id = JFR_RECORD_CHECKPOINT + 1; id < PLAIN_TYPE_IDS; id++) {
        const jfr_type *type = jfr_schema_type_by_id(schema, id);
        if (!type || !jfr_type_is_event(type) || type == setting)
            continue;
        const event_test *test = &self->plans[jfr_type_index(type)].test;
        if (!test->drops_all && !test->asks_each)
            plain->index_plus_one[id] = (uint32_t)jfr_type_index(type) + 1;
    }
}

static void copy_events(transcriber *self, jfr_events events, const event_selection *selection)
{
    chunk_part *part = self->part;
    size_t size;
    const uint8_t *bytes = jfr_chunk_bytes(self->chunk, &size);
    const jfr_type *setting = jfr_schema_find_type(part->schema, "jdk.ActiveSetting");
    plain_types plain = {0};
    find_plain_types(self, setting, &plain);
    jfr_idmap thread_verdicts = {0}, settings = {0};
    for (jfr_event event; !self->failure && jfr_events_next(&events, &event);) {
        size_t index = jfr_type_index(event.type);
        const event_test *test = &self->plans[index].test;
        tally_add(&part->types[index].before, (tally){1, event.size_bytes});
        if (test->drops_all ||
            (test->asks_each && !selection_keeps_event(selection, test, &event, &thread_verdicts)))
            continue;
        transcribe_event(self, &event, index);
        if (event.type == setting)
            note_setting(self, &event, &settings);
        const uint8_t *rest = transcribe_plain_events(self, event.value.limit, &plain);
        events = jfr_chunk_events_between(self->chunk, (size_t)(rest - bytes), size);
    }
    jfr_idmap_free(&thread_verdicts);
    jfr_idmap_free(&settings);
}

/* ---- Constants ---- */

static void copy_whole_pools(transcriber *self)
{
    for (size_t index = 0; index < jfr_schema_type_count(self->part->schema); index++) {
        const copy_plan *plan = &self->plans[index];
        if (plan->policy == POOL_KEPT_WHOLE)
            transcribe_whole_pool(self, plan->type);
    }
}

static void copy_borrowed_stacks(transcriber *self, const jfr_idmap *borrowed)
{
    const jfr_type *type = jfr_schema_find_type(self->part->schema, "jdk.types.StackTrace");
    const jfr_pool *pool = borrowed->count ? jfr_chunk_pool(self->chunk, type) : NULL;
    for (size_t index = 0; pool && index < jfr_pool_count(pool); index++) {
        if (jfr_idmap_get(borrowed, jfr_pool_id(pool, index)) != JFR_ABSENT)
            transcribe_id(self, (uint32_t)jfr_type_index(type), jfr_pool_id(pool, index));
    }
}

static void hash_thread_names(const transcriber *self)
{
    JFR_VEC_FOR_EACH (node, &self->part->nodes) {
        if (node->policy != POOL_OF_THREADS || !node->is_defined)
            continue;
        jfr_value thread =
            jfr_chunk_constant(self->chunk, self->plans[node->type].type, node->source_id);
        node->names_hash = hash_text(jfr_value_get(thread, "javaName"),
                                     hash_text(jfr_value_get(thread, "osName"), 0));
    }
}

static tally distinct_entries(const jfr_pool *pool, tally stored)
{
    tally distinct = {jfr_pool_count(pool), 0};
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
static tally tally_minus(tally a, tally b)
{
    if (a.count <= b.count)
        return (tally){0};
    return (tally){a.count - b.count, a.bytes - JFR_MIN(a.bytes, b.bytes)};
}

static void note_kept_events(chunk_part *part)
{
    for (size_t index = 0; index < jfr_schema_type_count(part->schema); index++) {
        if (part->types[index].events_kept == 0)
            continue;
        const char *name = jfr_type_modern_name(jfr_schema_type(part->schema, index));
        part->events_kept += part->types[index].events_kept;
        part->has_live_objects |=
            strcmp(name, "profiler.LiveObject") == 0 || strcmp(name, "datadog.HeapLiveObject") == 0;
        part->has_tlab_events |= strcmp(name, "jdk.ObjectAllocationInNewTLAB") == 0 ||
                                 strcmp(name, "jdk.ObjectAllocationOutsideTLAB") == 0;
    }
}

static void count_what_is_left(const transcriber *self)
{
    chunk_part *part = self->part;
    for (size_t index = 0; index < jfr_schema_type_count(part->schema); index++) {
        const jfr_type *type = self->plans[index].type;
        const jfr_pool *pool = jfr_chunk_pool(self->chunk, type);
        if (!pool)
            continue;
        tally stored = {jfr_pool_stored_count(pool), jfr_pool_stored_bytes(pool)};
        tally distinct = distinct_entries(pool, stored);
        tally_add(&part->duplicate, tally_minus(stored, distinct));
        tally_add(&part->unreachable, tally_minus(distinct, self->pools[index].reached));
    }
}

/* ---- Parts ---- */

/* Growing page by page would cost a fifth of the time. What is not touched costs nothing. */
static void presize(value_tape *tape, size_t chunk_bytes)
{
    tape->literals.data = jfr_alloc_large(chunk_bytes);
    tape->literals.capacity = tape->literals.data ? chunk_bytes : 0;
    tape->cues.items = jfr_alloc_large(chunk_bytes / 2 * sizeof *tape->cues.items);
    tape->cues.capacity = tape->cues.items ? chunk_bytes / 2 : 0;
}

/* A batch may hold many small parts, which should not keep a huge page each. */
static void trim(value_tape *tape)
{
    size_t cue_bytes = tape->cues.count * sizeof *tape->cues.items;
    if (tape->literals.size + cue_bytes > SMALL_TAPE_BYTES)
        return;
    value_tape small = {0};
    if (jfr_buffer_reserve(&small.literals, tape->literals.size + TAPE_SLACK) &&
        jfr_vec_reserve(&small.cues, tape->cues.count + 1)) {
        jfr_buffer_put(&small.literals, tape->literals.data, tape->literals.size);
        if (cue_bytes)
            memcpy(small.cues.items, tape->cues.items, cue_bytes);
        small.cues.count = tape->cues.count;
        value_tape large = *tape;
        *tape = small;
        small = large;
    }
    tape_free(&small);
}

static void fill_part(transcriber *self, const walk_chunk *source, const event_selection *selection)
{
    transcriber_start(self);
    if (self->failure)
        return;
    presize(&self->part->events, self->part->input_bytes);
    presize(&self->part->constants, self->part->input_bytes);
    copy_events(self, source->events, selection);
    copy_whole_pools(self);
    copy_borrowed_stacks(self, &selection->survey->borrowed_stacks);
    transcribe_postponed(self);
    if (self->failure)
        return;
    hash_thread_names(self);
    note_kept_events(self->part);
    count_what_is_left(self);
    trim(&self->part->events);
    trim(&self->part->constants);
}

static jfr_status explain_failure(const transcriber *self, jfr_error *err)
{
    const char *file = jfr_chunk_get_info(self->chunk)->file;
    if (self->failure == JFR_LIMIT)
        return jfr_fail(err, JFR_LIMIT, "%s: a chunk has more than %d constants in use", file,
                        MAX_NODES);
    if (self->failure == JFR_UNSUPPORTED)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "%s: %s has ticks in a field that is no long, which a merge cannot put on "
                        "its one clock; shrink this file alone, or leave those events out",
                        file, jfr_type_name(self->refused_type));
    return self->failure ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_status part_make(chunk_part **out, const walk_chunk *source, const event_selection *selection,
                     jfr_error *err)
{
    chunk_part *part = *out = calloc(1, sizeof *part);
    if (!part)
        return jfr_fail_nomem(err);
    part->schema = jfr_schema_retain(jfr_chunk_schema(source->chunk));
    part->types = calloc(jfr_schema_type_count(part->schema) + 1, sizeof *part->types);
    read_facts(part, source, selection->survey);

    jfr_arena arena = {0};
    transcriber self = {.part = part,
                        .chunk = source->chunk,
                        .plans = plans_make(&arena, source->chunk, selection),
                        .origin_ns = selection->survey->earliest_ns};
    if (part->types && self.plans)
        fill_part(&self, source, selection);
    else
        self.failure = JFR_NOMEM;
    transcriber_free(&self);
    jfr_arena_free(&arena);
    return explain_failure(&self, err);
}

void part_free(chunk_part *part)
{
    if (!part)
        return;
    jfr_schema_release(part->schema);
    tape_free(&part->events);
    tape_free(&part->constants);
    jfr_vec_free(&part->nodes);
    free(part->types);
    free(part);
}

uint64_t part_size(const chunk_part *part)
{
    return part->events.literals.size + part->constants.literals.size +
           2 * (part->events.cues.count + part->constants.cues.count) + 16 * part->first_constant;
}
