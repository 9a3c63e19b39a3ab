/* Writes the translated types as a format 2 metadata record. */
#include "reader/legacy/model.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const legacy_chunk *chunk;
    jfr_interner strings;
    jfr_buffer classes;
    size_t class_count;
} metadata_writer;

typedef struct {
    uint64_t type_id; /* 0: none. */
    jfr_string value; /* No data: it has no member. */
} annotation;

enum {
    MAX_ANNOTATIONS = 3
};

typedef struct {
    jfr_string name;
    uint64_t type_id;
    bool is_constant, is_array;
    annotation annotations[MAX_ANNOTATIONS];
} declared_field;

#define TEXT(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static void put_string(metadata_writer *self, jfr_string text)
{
    uint32_t index = jfr_intern(&self->strings, text.data, text.size);
    self->classes.failed |= index == JFR_ABSENT;
    jfr_buffer_put_varint(&self->classes, index);
}

static void begin_element(metadata_writer *self, const char *name, size_t attribute_count)
{
    put_string(self, jfr_string_of(name));
    jfr_buffer_put_varint(&self->classes, attribute_count);
}

static void put_attribute(metadata_writer *self, const char *key, jfr_string value)
{
    put_string(self, jfr_string_of(key));
    put_string(self, value);
}

static void put_number(metadata_writer *self, const char *key, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    put_attribute(self, key, jfr_string_of(digits));
}

/* Ends an element's attributes. Its other children follow. */
static void put_annotations(metadata_writer *self, const annotation *annotations,
                            size_t other_children)
{
    size_t count = 0;
    for (size_t at = 0; annotations && at < MAX_ANNOTATIONS; at++)
        count += annotations[at].type_id != 0;
    jfr_buffer_put_varint(&self->classes, count + other_children);
    for (size_t at = 0; annotations && at < MAX_ANNOTATIONS; at++) {
        if (annotations[at].type_id == 0)
            continue;
        begin_element(self, "annotation", annotations[at].value.data ? 2 : 1);
        put_number(self, "class", (int64_t)annotations[at].type_id);
        if (annotations[at].value.data)
            put_attribute(self, "value", annotations[at].value);
        jfr_buffer_put_varint(&self->classes, 0);
    }
}

static void put_field(metadata_writer *self, const declared_field *field)
{
    begin_element(self, "field", 2 + field->is_constant + field->is_array);
    put_attribute(self, "name", field->name);
    put_number(self, "class", (int64_t)field->type_id);
    if (field->is_constant)
        put_attribute(self, "constantPool", jfr_string_of("true"));
    if (field->is_array)
        put_number(self, "dimension", 1);
    put_annotations(self, field->annotations, 0);
}

static void put_class(metadata_writer *self, const modern_type *type, const char *super_name,
                      const annotation *annotations, const declared_field *fields,
                      size_t field_count)
{
    self->class_count++;
    begin_element(self, "class", 2 + (super_name != NULL) + type->is_simple);
    put_attribute(self, "name", jfr_string_of(type->name));
    put_number(self, "id", (int64_t)type->id);
    if (super_name)
        put_attribute(self, "superType", jfr_string_of(super_name));
    if (type->is_simple)
        put_attribute(self, "simpleType", jfr_string_of("true"));
    put_annotations(self, annotations, field_count);
    for (size_t at = 0; at < field_count; at++)
        put_field(self, &fields[at]);
}

static void put_fixed_class(metadata_writer *self, uint64_t id, const char *name,
                            const char *super_name, const declared_field *fields,
                            size_t field_count)
{
    put_class(self, &(modern_type){.id = id, .name = name}, super_name, NULL, fields, field_count);
}

static annotation text_annotation(uint64_t type_id, jfr_string text)
{
    return (annotation){text.size > 0 ? type_id : 0, text};
}

static declared_field declare(const modern_field *field)
{
    static const annotation meanings[] = {
        [CONTENT_BYTES] = {ID_DATA_AMOUNT, TEXT("BYTES")},
        [CONTENT_EPOCH_MS] = {ID_TIMESTAMP, TEXT("MILLISECONDS_SINCE_EPOCH")},
        [CONTENT_MS] = {ID_TIMESPAN, TEXT("MILLISECONDS")},
        [CONTENT_NS] = {ID_TIMESPAN, TEXT("NANOSECONDS")},
        [CONTENT_TICKS] = {ID_TIMESPAN, TEXT("TICKS")},
        [CONTENT_ADDRESS] = {ID_MEMORY_ADDRESS, {0}},
        [CONTENT_PERCENTAGE] = {ID_PERCENTAGE, {0}},
    };
    declared_field declared = {field->name, field->type_id, field->is_constant, false, {{0}}};
    const legacy_field *source = field->source;
    if (!source)
        return declared;
    declared.is_array = source->is_array;
    declared.annotations[0] = text_annotation(ID_LABEL, source->label);
    if (field->is_constant || source->data > LEGACY_DOUBLE)
        return declared;
    if (source->content < JFR_COUNT_OF(meanings))
        declared.annotations[1] = meanings[source->content];
    if (source->data >= LEGACY_U1 && source->data <= LEGACY_U8 && source->data % 2 == 0)
        declared.annotations[2].type_id = ID_UNSIGNED;
    return declared;
}

static const declared_field start_time = {
    TEXT("startTime"), ID_LONG, false, false, {{ID_TIMESTAMP, TEXT("TICKS")}}};
static const declared_field duration = {
    TEXT("duration"), ID_LONG, false, false, {{ID_TIMESPAN, TEXT("TICKS")}}};
static const char event_super_name[] = "jdk.jfr.Event";

static declared_field plain(const char *name, uint64_t type_id)
{
    return (declared_field){.name = jfr_string_of(name), .type_id = type_id};
}

/* A key of a pool that the file does not declare is a plain number. */
static declared_field reference(const metadata_writer *self, const char *name, uint32_t content)
{
    uint64_t type_id = jfr_legacy_constant_type(self->chunk, content);
    return (declared_field){.name = jfr_string_of(name),
                            .type_id = type_id ? type_id : ID_LONG,
                            .is_constant = type_id != 0};
}

static void put_derived_class(metadata_writer *self, const modern_type *type,
                              const legacy_event *event)
{
    declared_field fields[4 + LEGACY_MAX_FIELDS];
    annotation annotations[MAX_ANNOTATIONS] = {{0}};
    size_t count = 0;
    if (type->id == 0)
        return;
    if (event) {
        annotations[0] = text_annotation(ID_LABEL, event->label);
        annotations[1] = text_annotation(ID_DESCRIPTION, event->description);
        fields[count++] = start_time;
        if (event->has_start)
            fields[count++] = duration;
        if (event->has_thread)
            fields[count++] = reference(self, "eventThread", CONTENT_THREAD);
        if (event->has_stack)
            fields[count++] = reference(self, "stackTrace", CONTENT_STACK_TRACE);
    }
    for (size_t at = 0; at < type->field_count; at++)
        fields[count++] = declare(&type->fields[at]);
    put_class(self, type, event ? event_super_name : NULL, annotations, fields, count);
}

static void put_primitives_and_annotations(metadata_writer *self)
{
    static const char *const primitives[] = {"boolean", "byte",  "short",  "int",
                                             "long",    "float", "double", "java.lang.String"};
    static const struct {
        const char *name;
        bool has_value, is_content_type;
    } annotations[] = {
        {"jdk.jfr.Label", true, false},        {"jdk.jfr.Description", true, false},
        {"jdk.jfr.ContentType", false, false}, {"jdk.jfr.Unsigned", false, true},
        {"jdk.jfr.Timestamp", true, true},     {"jdk.jfr.Timespan", true, true},
        {"jdk.jfr.DataAmount", true, true},    {"jdk.jfr.MemoryAddress", false, true},
        {"jdk.jfr.Percentage", false, true},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(primitives); at++)
        put_fixed_class(self, ID_BOOLEAN + at, primitives[at], NULL, NULL, 0);
    declared_field value = plain("value", ID_STRING);
    for (size_t at = 0; at < JFR_COUNT_OF(annotations); at++) {
        annotation marks[MAX_ANNOTATIONS] = {
            {annotations[at].is_content_type ? ID_CONTENT_TYPE : 0, {0}}};
        put_class(self, &(modern_type){.id = ID_LABEL + at, .name = annotations[at].name},
                  "java.lang.annotation.Annotation", marks, &value, annotations[at].has_value);
    }
}

/* The types that have no counterpart in format 0.9. records.c writes their values. */
static void put_added_classes(metadata_writer *self)
{
    declared_field thread[] = {plain("osName", ID_STRING), plain("osThreadId", ID_LONG),
                               plain("javaName", ID_STRING), plain("javaThreadId", ID_LONG),
                               reference(self, "group", CONTENT_THREAD_GROUP)};
    declared_field loader[] = {reference(self, "type", CONTENT_CLASS),
                               reference(self, "name", CONTENT_SYMBOL)};
    declared_field setting[] = {start_time,
                                duration,
                                reference(self, "eventThread", CONTENT_THREAD),
                                plain("id", ID_LONG),
                                plain("name", ID_STRING),
                                plain("value", ID_STRING)};
    declared_field loss[] = {
        start_time, {TEXT("amount"), ID_LONG, false, false, {{ID_DATA_AMOUNT, TEXT("BYTES")}}}};
    put_fixed_class(self, ID_THREAD, "java.lang.Thread", NULL, thread, JFR_COUNT_OF(thread));
    put_fixed_class(self, ID_CLASS_LOADER, "jdk.types.ClassLoader", NULL, loader,
                    JFR_COUNT_OF(loader));
    put_fixed_class(self, ID_PACKAGE, "jdk.types.Package", NULL, &loader[1], 1);
    put_fixed_class(self, ID_ACTIVE_SETTING, "jdk.ActiveSetting", event_super_name, setting,
                    JFR_COUNT_OF(setting));
    put_fixed_class(self, ID_DATA_LOSS, "jdk.DataLoss", event_super_name, loss, JFR_COUNT_OF(loss));
}

void jfr_legacy_put_metadata(jfr_buffer *out, const legacy_chunk *chunk)
{
    metadata_writer self = {.chunk = chunk};
    begin_element(&self, "root", 0);
    jfr_buffer_put_varint(&self.classes, 2);
    begin_element(&self, "metadata", 0);
    size_t classes_begin = self.classes.size;
    put_primitives_and_annotations(&self);
    put_added_classes(&self);
    for (size_t at = 0; at < chunk->pools.count; at++)
        put_derived_class(&self, &chunk->pool_types[at], NULL);
    for (size_t at = 0; at < chunk->events.count; at++)
        put_derived_class(&self, &chunk->event_types[at], &chunk->events.items[at]);
    for (size_t at = 0; at < chunk->layouts.count; at++)
        put_derived_class(&self, &chunk->struct_types[at], NULL);
    begin_element(&self, "region", 2);
    put_attribute(&self, "locale", chunk->locale);
    put_number(&self, "gmtOffset", chunk->gmt_offset_ms);
    jfr_buffer_put_varint(&self.classes, 0);

    jfr_buffer_put_varint(out, (uint64_t)chunk->start_ticks);
    jfr_buffer_put_varint(out, 0);                         /* Duration. */
    jfr_buffer_put_varint(out, (uint64_t)chunk->start_ms); /* An id that no other chunk has. */
    jfr_buffer_put_varint(out, jfr_interner_count(&self.strings));
    JFR_VEC_FOR_EACH (text, &self.strings.keys) {
        jfr_buffer_put_u8(out, JFR_STRING_UTF8);
        jfr_buffer_put_varint(out, text->size);
        jfr_buffer_put_string(out, *text);
    }
    out->failed |= self.classes.failed;
    if (!self.classes.failed) {
        jfr_buffer_put(out, self.classes.data, classes_begin);
        jfr_buffer_put_varint(out, self.class_count);
        jfr_buffer_put(out, self.classes.data + classes_begin, self.classes.size - classes_begin);
    }
    jfr_buffer_free(&self.classes);
    jfr_interner_free(&self.strings);
}
