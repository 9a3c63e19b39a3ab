/* Translates the events and constants of format 0.9. */
#include "base/clamped.h"
#include "reader/legacy/model.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    RECORD_LOST_BUFFER = 2,
    PADDED_SIZE_BYTES = 5,
};

typedef struct {
    legacy_chunk *chunk;
    jfr_buffer *out;
    const uint8_t *start; /* Of the old chunk. */
    int64_t ticks;        /* When the value at hand was written. */
    jfr_idmap is_loader;  /* By a class's id. */
    JFR_VEC(uint64_t) loaders;
} translator;

static void note_damage(const translator *self, const uint8_t *where, const char *loss)
{
    if (self->chunk->damage.status == JFR_OK)
        jfr_error_set(&self->chunk->damage, JFR_CORRUPT,
                      "a record %zu bytes into it is damaged; %s", (size_t)(where - self->start),
                      loss);
}

/* Takes the next old record. False at the end, or if it is damaged. */
static bool next_record(const translator *self, jfr_cursor *records, uint32_t *type,
                        jfr_cursor *payload)
{
    const uint8_t *start = records->pos;
    if (jfr_cursor_left(records) == 0)
        return false;
    uint64_t size = jfr_cursor_big_endian(records, 4);
    *type = (uint32_t)jfr_cursor_big_endian(records, 4);
    const uint8_t *content = jfr_cursor_take(records, size - LEGACY_FRAMING_BYTES);
    if (!content) {
        note_damage(self, start, "the events and constants after it are lost");
        return false;
    }
    *payload = (jfr_cursor){content, records->pos, false};
    return true;
}

static size_t begin_record(const translator *self, uint64_t type_id)
{
    size_t start = self->out->size;
    jfr_buffer_put(self->out, (uint8_t[PADDED_SIZE_BYTES]){0}, PADDED_SIZE_BYTES);
    jfr_buffer_put_varint(self->out, type_id);
    return start;
}

static void end_record(const translator *self, size_t start)
{
    jfr_buffer *out = self->out;
    if (out->failed)
        return;
    size_t content_size = out->size - start - PADDED_SIZE_BYTES;
    size_t size = content_size + jfr_varint_size(content_size + jfr_varint_size(content_size));
    uint8_t *content = jfr_varint_put(out->data + start, size);
    memmove(content, out->data + start + PADDED_SIZE_BYTES, content_size);
    out->size = start + size;
}

static void put_text(const translator *self, jfr_string text)
{
    jfr_buffer_put_u8(self->out, JFR_STRING_UTF8);
    jfr_buffer_put_varint(self->out, text.size);
    jfr_buffer_put_string(self->out, text);
}

static uint64_t put_reference(const translator *self, uint32_t content, uint64_t key)
{
    const legacy_constant *constant = jfr_legacy_constant(self->chunk, content, key, self->ticks);
    /* A Java thread's key must not be mistaken for an OS thread's. */
    uint64_t id = constant                                                         ? constant->id
                  : content == CONTENT_JAVA_THREAD || content == CONTENT_VM_THREAD ? 0
                                                                                   : key;
    jfr_buffer_put_varint(self->out, id);
    return id;
}

static void note_loader(translator *self, uint64_t class_id)
{
    if (class_id != 0 && jfr_idmap_get(&self->is_loader, class_id) == JFR_ABSENT)
        self->out->failed |= !jfr_idmap_put(&self->is_loader, class_id, 0) ||
                             !jfr_vec_push(&self->loaders, class_id);
}

static void put_struct(translator *self, jfr_cursor *in, const modern_type *type);

static void put_element(translator *self, jfr_cursor *in, const modern_field *field)
{
    const legacy_field *source = field->source;
    size_t width = jfr_legacy_width(source->data);
    if (source->data == LEGACY_STRUCT) {
        put_struct(self, in, &self->chunk->struct_types[source->layout]);
    } else if (source->data == LEGACY_UTF8) {
        size_t size = jfr_cursor_big_endian(in, 2);
        put_text(self, (jfr_string){(const char *)jfr_cursor_take(in, size), size});
    } else if (source->data == LEGACY_UTF16) {
        uint64_t length = jfr_cursor_big_endian(in, 4);
        jfr_buffer_put_u8(self->out, JFR_STRING_UTF16);
        jfr_buffer_put_varint(self->out, length);
        while (length-- > 0)
            jfr_buffer_put_varint(self->out, jfr_cursor_big_endian(in, 2));
    } else if (field->is_constant) {
        uint64_t id = put_reference(self, source->content, jfr_cursor_big_endian(in, width));
        if (field->type_id == ID_CLASS_LOADER)
            note_loader(self, id);
    } else if (width == 1 || source->data >= LEGACY_FLOAT) {
        jfr_buffer_put(self->out, jfr_cursor_take(in, width), width);
    } else {
        jfr_buffer_put_varint(self->out, jfr_cursor_big_endian(in, width));
    }
}

static uint64_t element_count(jfr_cursor *in, const legacy_field *field)
{
    return field->is_array ? jfr_cursor_big_endian(in, 4) : 1;
}

static uint64_t number_field(const translator *self, jfr_cursor value, uint32_t layout,
                             const char *name)
{
    const legacy_field *field;
    jfr_cursor at = jfr_legacy_field(self->chunk, value, layout, name, &field);
    return field ? jfr_cursor_big_endian(&at, jfr_legacy_width(field->data)) : 0;
}

static bool is_left_out(const translator *self, jfr_cursor element, const legacy_field *field)
{
    if (field->data != LEGACY_STRUCT || !self->chunk->struct_types[field->layout].is_frame)
        return false;
    const legacy_constant *method =
        jfr_legacy_constant(self->chunk, CONTENT_METHOD,
                            number_field(self, element, field->layout, "method"), self->ticks);
    return method && method->is_recorder_method;
}

static void put_array(translator *self, jfr_cursor *in, const modern_field *field)
{
    uint64_t count = element_count(in, field->source), kept = 0;
    jfr_cursor ahead = *in;
    for (uint64_t left = count; left > 0; left--) {
        kept += !is_left_out(self, ahead, field->source);
        jfr_legacy_skip_element(self->chunk, &ahead, field->source, 0);
    }
    jfr_buffer_put_varint(self->out, kept);
    for (uint64_t left = count; left > 0; left--) {
        if (kept < count && is_left_out(self, *in, field->source))
            jfr_legacy_skip_element(self->chunk, in, field->source, 0);
        else
            put_element(self, in, field);
    }
}

/* The struct has been stepped over once, so it is known to be whole. */
static void put_struct(translator *self, jfr_cursor *in, const modern_type *type)
{
    legacy_layout layout = self->chunk->layouts.items[type->layout];
    const uint8_t *starts[LEGACY_MAX_FIELDS];
    for (size_t at = 0; at < layout.field_count; at++) {
        const legacy_field *source = &self->chunk->fields.items[layout.first_field + at];
        starts[at] = in->pos;
        for (uint64_t left = element_count(in, source); left > 0; left--)
            jfr_legacy_skip_element(self->chunk, in, source, 0);
    }
    for (const modern_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        if (!field->source) {
            jfr_buffer_put_u8(self->out, 0);
            continue;
        }
        size_t at = (size_t)(field->source - self->chunk->fields.items) - layout.first_field;
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it is of this layout. */
        jfr_cursor value = {starts[at], in->pos, false};
        if (field->source->is_array)
            put_array(self, &value, field);
        else
            put_element(self, &value, field);
    }
}

/* A sample is weighted by the sampling period, so that setting is translated. */
static void put_sampling_period(const translator *self, jfr_cursor setting, uint32_t layout)
{
    const legacy_chunk *chunk = self->chunk;
    uint32_t about = jfr_idmap_get(&chunk->event_by_id, number_field(self, setting, layout, "id"));
    if (about == JFR_ABSENT || strcmp(chunk->event_types[about].name, "jdk.ExecutionSample") != 0)
        return;
    char period[32];
    snprintf(period, sizeof period, "%" PRId64 " ms",
             (int64_t)number_field(self, setting, layout, "period"));
    size_t record = begin_record(self, ID_ACTIVE_SETTING);
    jfr_buffer_put_varint(self->out, (uint64_t)self->ticks);
    jfr_buffer_put(self->out, "\0", 2); /* No duration and no thread. */
    jfr_buffer_put_varint(self->out, chunk->event_types[about].id);
    put_text(self, jfr_string_of("period"));
    put_text(self, jfr_string_of(period));
    end_record(self, record);
}

static bool put_event(translator *self, jfr_cursor in, size_t index)
{
    const legacy_event *event = &self->chunk->events.items[index];
    uint64_t end = jfr_cursor_big_endian(&in, 8),
             start = event->has_start ? jfr_cursor_big_endian(&in, 8) : end;
    uint64_t thread = event->has_thread ? jfr_cursor_big_endian(&in, 4) : 0;
    uint64_t stack = event->has_stack ? jfr_cursor_big_endian(&in, 8) : 0;
    jfr_cursor fields = in;
    jfr_legacy_skip_struct(self->chunk, &in, event->layout, 0);
    if (in.failed)
        return false;
    self->ticks = (int64_t)end;
    if (jfr_string_is(event->path, "recordings/recording_setting"))
        put_sampling_period(self, fields, event->layout);
    size_t record = begin_record(self, self->chunk->event_types[index].id);
    jfr_buffer_put_varint(self->out, start);
    if (event->has_start)
        jfr_buffer_put_varint(self->out, end - start);
    if (event->has_thread)
        put_reference(self, CONTENT_THREAD, thread);
    if (event->has_stack)
        put_reference(self, CONTENT_STACK_TRACE, stack);
    put_struct(self, &fields, &self->chunk->event_types[index]);
    end_record(self, record);
    return true;
}

static void put_lost_buffer(const translator *self, jfr_cursor in)
{
    size_t record = begin_record(self, ID_DATA_LOSS);
    jfr_buffer_put_varint(self->out, jfr_cursor_big_endian(&in, 8));
    jfr_cursor_take(&in, 4); /* The thread. */
    jfr_buffer_put_varint(self->out, jfr_cursor_big_endian(&in, 4));
    end_record(self, record);
}

static void put_events(translator *self, jfr_cursor records)
{
    uint32_t type;
    for (jfr_cursor payload; next_record(self, &records, &type, &payload);) {
        uint32_t event =
            type > RECORD_LOST_BUFFER ? jfr_idmap_get(&self->chunk->event_by_id, type) : JFR_ABSENT;
        if (type == RECORD_LOST_BUFFER)
            put_lost_buffer(self, payload);
        else if (event != JFR_ABSENT && !put_event(self, payload, event))
            note_damage(self, payload.pos - LEGACY_FRAMING_BYTES, "that event is lost");
    }
}

/* A format 2 thread is an OS thread and, if it has one, the Java thread that refers to it. */
static void put_thread(const translator *self, const legacy_constant *thread,
                       const jfr_idmap *java_threads)
{
    uint32_t found = jfr_idmap_get(java_threads, thread->id);
    const legacy_constant *java = found == JFR_ABSENT ? NULL : &self->chunk->constants.items[found];
    const legacy_constant *group = java ? jfr_legacy_follow(self->chunk, java, "group") : NULL;
    jfr_string name = jfr_legacy_text(self->chunk, thread, "name");
    put_text(self, name);
    jfr_buffer_put_varint(self->out, thread->key);
    if (java)
        put_text(self, name);
    else
        jfr_buffer_put_u8(self->out, JFR_STRING_NULL);
    jfr_buffer_put_varint(self->out, java ? java->key : 0);
    jfr_buffer_put_varint(self->out, group ? group->id : 0);
}

static void find_java_threads(const translator *self, jfr_idmap *java_threads)
{
    const legacy_chunk *chunk = self->chunk;
    for (uint32_t at = 0; at < chunk->constants.count; at++) {
        const legacy_constant *java = &chunk->constants.items[at];
        const legacy_constant *thread =
            chunk->pools.items[java->pool].content == CONTENT_JAVA_THREAD
                ? jfr_legacy_follow(chunk, java, "thread")
                : NULL;
        if (thread)
            self->out->failed |= !jfr_idmap_put(java_threads, thread->id, at);
    }
}

static size_t put_pools(translator *self)
{
    const legacy_chunk *chunk = self->chunk;
    jfr_idmap java_threads = {0};
    size_t pool_count = 0;
    find_java_threads(self, &java_threads);
    for (size_t first = 0, end; first < chunk->constants.count; first = end) {
        uint32_t pool = chunk->constants.items[first].pool;
        for (end = first; end < chunk->constants.count && chunk->constants.items[end].pool == pool;)
            end++;
        bool holds_threads = chunk->pools.items[pool].content == CONTENT_THREAD;
        if (!holds_threads && chunk->pool_types[pool].id == 0)
            continue;
        pool_count++;
        jfr_buffer_put_varint(self->out, holds_threads ? ID_THREAD : chunk->pool_types[pool].id);
        jfr_buffer_put_varint(self->out, end - first);
        for (size_t at = first; at < end; at++) {
            legacy_constant constant = chunk->constants.items[at];
            self->ticks = constant.until_ticks;
            jfr_buffer_put_varint(self->out, constant.id);
            if (holds_threads)
                put_thread(self, &constant, &java_threads);
            else
                put_struct(self, &constant.value, &chunk->pool_types[pool]);
        }
    }
    jfr_idmap_free(&java_threads);
    return pool_count;
}

/* A loader has the id of its class, and no name. */
static void put_loaders(const translator *self)
{
    jfr_buffer_put_varint(self->out, ID_CLASS_LOADER);
    jfr_buffer_put_varint(self->out, self->loaders.count);
    JFR_VEC_FOR_EACH (id, &self->loaders) {
        jfr_buffer_put_varint(self->out, *id);
        jfr_buffer_put_varint(self->out, *id);
        jfr_buffer_put_u8(self->out, 0);
    }
}

static void put_checkpoint(translator *self)
{
    jfr_buffer pools = {0}, *out = self->out;
    self->out = &pools;
    size_t pool_count = put_pools(self) + (self->loaders.count > 0);
    if (self->loaders.count > 0)
        put_loaders(self);
    self->out = out;
    size_t record = begin_record(self, JFR_RECORD_CHECKPOINT);
    jfr_buffer_put_varint(out, (uint64_t)self->chunk->start_ticks);
    jfr_buffer_put(out, "\0\0", 3); /* No duration, no earlier checkpoint, no kind. */
    jfr_buffer_put_varint(out, pool_count);
    jfr_buffer_put(out, pools.data, pools.size);
    out->failed |= pools.failed;
    end_record(self, record);
    jfr_buffer_free(&pools);
}

static void index_constants(const translator *self, jfr_cursor records)
{
    uint32_t type;
    for (jfr_cursor payload; !self->out->failed && next_record(self, &records, &type, &payload);) {
        const uint8_t *start = payload.pos - LEGACY_FRAMING_BYTES;
        if (type == JFR_RECORD_CHECKPOINT)
            self->out->failed |= !jfr_legacy_index_checkpoint(self->chunk, &payload);
        if (payload.failed)
            note_damage(self, start, "some stacks and names are lost");
    }
    jfr_legacy_resolve_constants(self->chunk);
}

void jfr_legacy_translate(legacy_chunk *chunk, const uint8_t *bytes, size_t metadata_offset,
                          jfr_buffer *out)
{
    translator self = {.chunk = chunk, .out = out, .start = bytes};
    jfr_cursor records = {bytes + LEGACY_HEADER_BYTES, bytes + metadata_offset, false};
    jfr_header header = {
        .major = 2,
        .metadata_offset = JFR_HEADER_BYTES,
        .start_ns = multiply_clamped(chunk->start_ms, 1000000),
        .duration_ns = multiply_clamped(subtract_clamped(chunk->end_ms, chunk->start_ms), 1000000),
        .start_ticks = chunk->start_ticks,
        .ticks_per_second = chunk->ticks_per_second,
        .flags = JFR_FLAG_COMPRESSED_INTEGERS,
    };
    jfr_buffer_put(out, (uint8_t[JFR_HEADER_BYTES]){0}, JFR_HEADER_BYTES);
    size_t record = begin_record(&self, JFR_RECORD_METADATA);
    jfr_legacy_put_metadata(out, chunk);
    end_record(&self, record);
    index_constants(&self, records);
    put_events(&self, records);
    header.checkpoint_offset = out->size;
    put_checkpoint(&self);
    header.size = out->size;
    if (!out->failed)
        jfr_header_encode(&header, out->data);
    jfr_idmap_free(&self.is_loader);
    jfr_vec_free(&self.loaders);
}
