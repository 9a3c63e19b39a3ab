/* Gives the types of format 0.9 the names and fields that they have had since JDK 11. */
#include "reader/legacy/model.h"

#include "base/java_name.h"

#include <ctype.h>

/* A format 2 field, and its name in format 0.9. If the file lacks it, it is 0 of this type. */
typedef struct {
    const char *name, *old_name;
    uint64_t type_id;
    bool is_constant;
} field_mapping;

typedef struct {
    const char *old_name, *name;
    const field_mapping *fields; /* Ends with a zeroed one. NULL: as they are. */
} type_mapping;

#define FIELDS(...)                                                                                \
    (const field_mapping[])                                                                        \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define SAME(name, type_id)                                                                        \
    {                                                                                              \
        name, name, type_id, false                                                                 \
    }
#define WAS(name, old_name)                                                                        \
    {                                                                                              \
        name, old_name, ID_LONG, false                                                             \
    }

/* clang-format off */
static const type_mapping pool_mappings[] = {
    {"Class", "java.lang.Class",
     FIELDS({"classLoader", "loaderClass", ID_CLASS_LOADER, true}, SAME("name", ID_STRING),
            {"package", "", ID_PACKAGE, true}, SAME("modifiers", ID_INT))},
    {"Method", "jdk.types.Method",
     FIELDS(WAS("type", "class"), SAME("name", ID_STRING), WAS("descriptor", "signature"),
            SAME("modifiers", ID_INT), SAME("hidden", ID_BOOLEAN))},
    {"UTFConstant", "jdk.types.Symbol", FIELDS(WAS("string", "utf8"))},
    {"FrameType", "jdk.types.FrameType", FIELDS(WAS("description", "desc"))},
};

static const type_mapping frame_mapping = {
    "", "jdk.types.StackFrame",
    FIELDS(SAME("method", ID_LONG), {"lineNumber", "line", ID_INT, false},
           {"bytecodeIndex", "bci", ID_INT, false}, SAME("type", ID_LONG))};

static const type_mapping event_mappings[] = {
    {"vm/prof/execution_sample", "jdk.ExecutionSample", NULL},
    {"java/object_alloc_in_new_TLAB", "jdk.ObjectAllocationInNewTLAB",
     FIELDS(WAS("objectClass", "class"), SAME("allocationSize", ID_LONG), SAME("tlabSize", ID_LONG))},
    {"java/object_alloc_outside_TLAB", "jdk.ObjectAllocationOutsideTLAB",
     FIELDS(WAS("objectClass", "class"), SAME("allocationSize", ID_LONG))},
    {"java/monitor_enter", "jdk.JavaMonitorEnter",
     FIELDS(WAS("monitorClass", "klass"), SAME("previousOwner", ID_LONG), SAME("address", ID_LONG))},
    {"java/monitor_wait", "jdk.JavaMonitorWait",
     FIELDS(WAS("monitorClass", "klass"), SAME("notifier", ID_LONG), SAME("timeout", ID_LONG),
            SAME("timedOut", ID_BOOLEAN), SAME("address", ID_LONG))},
    {"java/thread_park", "jdk.ThreadPark",
     FIELDS(WAS("parkedClass", "klass"), SAME("timeout", ID_LONG), SAME("until", ID_LONG),
            SAME("address", ID_LONG))},
    {"java/thread_start", "jdk.ThreadStart", FIELDS(WAS("thread", "javalangthread"))},
    {"java/thread_end", "jdk.ThreadEnd", FIELDS(WAS("thread", "javalangthread"))},
    {"java/thread_sleep", "jdk.ThreadSleep", NULL},
    {"java/exception_throw", "jdk.JavaExceptionThrow", NULL},
    {"java/error_throw", "jdk.JavaErrorThrow", NULL},
    {"java/socket_read", "jdk.SocketRead", NULL},
    {"java/socket_write", "jdk.SocketWrite", NULL},
    {"java/file_read", "jdk.FileRead", NULL},
    {"java/file_write", "jdk.FileWrite", NULL},
    {"vm/gc/collector/garbage_collection", "jdk.GarbageCollection", NULL},
    {"vm/gc/phases/pause", "jdk.GCPhasePause", NULL},
    {"vm/gc/heap/summary", "jdk.GCHeapSummary", NULL},
    {"vm/info", "jdk.JVMInformation", NULL},
    {"vm/initial_system_property", "jdk.InitialSystemProperty", NULL},
    {"vm/flag/string", "jdk.StringFlag", NULL},
    {"vm/flag/string_changed", "jdk.StringFlagChanged", NULL},
    {"os/information", "jdk.OSInformation", NULL},
    {"os/initial_environment_variable", "jdk.InitialEnvironmentVariable", NULL},
    {"os/system_process", "jdk.SystemProcess", NULL},
    {"os/processor/cpu_load", "jdk.CPULoad", NULL},
};
/* clang-format on */

static const type_mapping *mapping_named(const type_mapping *mappings, size_t count,
                                         jfr_string old_name)
{
    for (size_t at = 0; at < count; at++) {
        if (jfr_string_is(old_name, mappings[at].old_name))
            return &mappings[at];
    }
    return NULL;
}

static uint64_t event_type_id(const legacy_chunk *chunk, size_t event)
{
    return ID_FIRST_DERIVED + chunk->pools.count + event;
}

static uint64_t struct_type_id(const legacy_chunk *chunk, size_t layout)
{
    return event_type_id(chunk, chunk->events.count) + layout;
}

uint64_t jfr_legacy_constant_type(const legacy_chunk *chunk, uint32_t content)
{
    if (content == CONTENT_THREAD || content == CONTENT_JAVA_THREAD || content == CONTENT_VM_THREAD)
        return ID_THREAD;
    uint32_t pool = jfr_idmap_get(&chunk->pool_by_content, content);
    return pool == JFR_ABSENT || content <= CONTENT_ADDRESS || content == CONTENT_PERCENTAGE
               ? 0
               : ID_FIRST_DERIVED + pool;
}

static modern_field field_from(const legacy_chunk *chunk, const legacy_field *source)
{
    static const uint8_t primitives[] = {ID_BOOLEAN, ID_BYTE,   ID_BYTE,  ID_SHORT, ID_SHORT,
                                         ID_INT,     ID_INT,    ID_LONG,  ID_LONG,  ID_FLOAT,
                                         ID_DOUBLE,  ID_STRING, ID_STRING};
    uint64_t pool_type =
        source->data <= LEGACY_U8 ? jfr_legacy_constant_type(chunk, source->content) : 0;
    uint64_t type_id = source->data == LEGACY_STRUCT ? struct_type_id(chunk, source->layout)
                       : pool_type                   ? pool_type
                                                     : primitives[source->data];
    return (modern_field){source->name, source, type_id, pool_type != 0};
}

static modern_field mapped_field(const legacy_chunk *chunk, uint32_t layout,
                                 const field_mapping *mapping)
{
    const legacy_field *source;
    jfr_legacy_field(chunk, (jfr_cursor){0}, layout, mapping->old_name, &source);
    modern_field field =
        source ? field_from(chunk, source)
               : (modern_field){.type_id = mapping->type_id, .is_constant = mapping->is_constant};
    field.name = jfr_string_of(mapping->name);
    /* A loader was known by its class alone, and modifiers were shorts. */
    if ((mapping->is_constant && field.is_constant) ||
        (mapping->type_id == ID_INT && field.type_id == ID_SHORT))
        field.type_id = mapping->type_id;
    return field;
}

static const char *derived_name(legacy_chunk *chunk, const char *prefix, jfr_string old_name)
{
    size_t prefix_size = strlen(prefix), size = JFR_MIN(old_name.size, 256);
    char *name = jfr_arena_zeroed(&chunk->memory, prefix_size + size + 1, 1);
    if (!name)
        return NULL;
    memcpy(name, prefix, prefix_size + 1);
    for (size_t at = 0; at < size; at++) {
        unsigned char letter = (unsigned char)old_name.data[at];
        name[prefix_size + at] = (char)(letter == '/'                      ? '.'
                                        : letter < 0x80 && isalnum(letter) ? letter
                                                                           : '_');
    }
    for (char *part = name; part; part = strchr(part, '.')) {
        part += *part == '.';
        if (jfr_is_java_keyword((jfr_string){part, strcspn(part, ".")}))
            *part = (char)toupper((unsigned char)*part);
    }
    return name;
}

static bool map_type(legacy_chunk *chunk, modern_type *type, const type_mapping *mapping)
{
    legacy_layout layout = chunk->layouts.items[type->layout];
    const field_mapping *mapped = mapping ? mapping->fields : NULL;
    if (mapping)
        type->name = mapping->name;
    for (type->field_count = mapped ? 0 : layout.field_count;
         mapped && mapped[type->field_count].name;)
        type->field_count++;
    type->fields = jfr_arena_zeroed(&chunk->memory, type->field_count, sizeof *type->fields);
    for (size_t at = 0; type->fields && at < type->field_count; at++)
        type->fields[at] = mapped
                               ? mapped_field(chunk, type->layout, &mapped[at])
                               : field_from(chunk, &chunk->fields.items[layout.first_field + at]);
    return type->name && type->fields;
}

static bool map_structs(legacy_chunk *chunk)
{
    JFR_VEC_FOR_EACH (field, &chunk->fields) {
        modern_type *type =
            field->data == LEGACY_STRUCT ? &chunk->struct_types[field->layout] : NULL;
        if (!type || type->id != 0)
            continue;
        *type = (modern_type){.id = struct_type_id(chunk, field->layout),
                              .name = derived_name(chunk, "legacy.types.", field->name),
                              .layout = field->layout};
        type->is_frame = field->is_array && jfr_string_is(field->name, "frames");
        if (!map_type(chunk, type, type->is_frame ? &frame_mapping : NULL))
            return false;
    }
    return true;
}

static bool map_pools(legacy_chunk *chunk)
{
    for (size_t at = 0; at < chunk->pools.count; at++) {
        const legacy_pool *pool = &chunk->pools.items[at];
        modern_type *type = &chunk->pool_types[at];
        if (jfr_legacy_constant_type(chunk, pool->content) != ID_FIRST_DERIVED + at)
            continue;
        *type = (modern_type){.id = ID_FIRST_DERIVED + at,
                              .name = derived_name(chunk, "jdk.types.", pool->name),
                              .layout = pool->layout};
        if (!map_type(chunk, type,
                      mapping_named(pool_mappings, JFR_COUNT_OF(pool_mappings), pool->name)))
            return false;
        type->is_simple = type->field_count == 1 && type->fields[0].type_id == ID_STRING;
    }
    return true;
}

/* An event's own field may not share a name with the standard fields that come first. */
static void rename_clashes(modern_type *type, const legacy_event *event)
{
    for (modern_field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (jfr_string_is(field->name, "startTime"))
            field->name = jfr_string_of("startTimeValue");
        else if (jfr_string_is(field->name, "duration"))
            field->name = jfr_string_of("durationValue");
        else if (event->has_stack && jfr_string_is(field->name, "stackTrace"))
            field->name = jfr_string_of("stackTraceValue");
    }
}

static bool map_events(legacy_chunk *chunk)
{
    for (size_t at = 0; at < chunk->events.count; at++) {
        const legacy_event *event = &chunk->events.items[at];
        modern_type *type = &chunk->event_types[at];
        *type = (modern_type){.id = event_type_id(chunk, at),
                              .name = derived_name(chunk, "legacy.", event->path),
                              .layout = event->layout};
        if (!map_type(chunk, type,
                      mapping_named(event_mappings, JFR_COUNT_OF(event_mappings), event->path)))
            return false;
        rename_clashes(type, event);
    }
    return true;
}

bool jfr_legacy_map_types(legacy_chunk *chunk)
{
    chunk->pool_types = jfr_arena_zeroed(&chunk->memory, chunk->pools.count, sizeof(modern_type));
    chunk->event_types = jfr_arena_zeroed(&chunk->memory, chunk->events.count, sizeof(modern_type));
    chunk->struct_types =
        jfr_arena_zeroed(&chunk->memory, chunk->layouts.count, sizeof(modern_type));
    return chunk->pool_types && chunk->event_types && chunk->struct_types && map_structs(chunk) &&
           map_pools(chunk) && map_events(chunk);
}
