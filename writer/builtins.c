/* The types that every writer starts with. Readers know the pool types by their exact names. */
#include "writer/state.h"

#define STRING "java.lang.String"
#define SYMBOL "jdk.types.Symbol"

/* clang-format off */
#define PLAIN(field_name, type_name) {.name = (field_name), .type = (type_name)}
#define REFERENCE(field_name, type_name) \
    {.name = (field_name), .type = (type_name), .flags = JFR_FIELD_CONSTANT}
#define ANNOTATION(type_name) .name = (type_name), .flags = JFR_TYPE_ANNOTATION
#define CONTENT_TYPE(type_name) \
    ANNOTATION(type_name), JFR_ANNOTATIONS({.type = "jdk.jfr.ContentType"})
/* clang-format on */

static const jfr_type_spec BUILTINS[] = {
    {.name = SYMBOL,
     .id = JFR_SYMBOL,
     .flags = JFR_TYPE_SIMPLE,
     JFR_FIELDS(PLAIN("string", STRING))},
    {.name = "jdk.types.Package",
     .id = JFR_PACKAGE,
     JFR_FIELDS(REFERENCE("name", SYMBOL), PLAIN("exported", "boolean"))},
    {.name = "jdk.types.ClassLoader",
     .id = JFR_CLASS_LOADER,
     JFR_FIELDS(REFERENCE("type", "java.lang.Class"), REFERENCE("name", SYMBOL))},
    {.name = "java.lang.Class",
     .id = JFR_CLASS,
     JFR_FIELDS(REFERENCE("classLoader", "jdk.types.ClassLoader"), REFERENCE("name", SYMBOL),
                REFERENCE("package", "jdk.types.Package"), PLAIN("modifiers", "int"),
                PLAIN("hidden", "boolean"))},
    {.name = "jdk.types.Method",
     .id = JFR_METHOD,
     JFR_FIELDS(REFERENCE("type", "java.lang.Class"), REFERENCE("name", SYMBOL),
                REFERENCE("descriptor", SYMBOL), PLAIN("modifiers", "int"),
                PLAIN("hidden", "boolean"))},
    {.name = "jdk.types.StackTrace",
     .id = JFR_STACK_TRACE,
     JFR_FIELDS(PLAIN("truncated", "boolean"),
                {.name = "frames", .type = "jdk.types.StackFrame", .flags = JFR_FIELD_ARRAY})},
    {.name = "jdk.types.StackFrame",
     JFR_FIELDS(REFERENCE("method", "jdk.types.Method"), PLAIN("lineNumber", "int"),
                PLAIN("bytecodeIndex", "int"), REFERENCE("type", "jdk.types.FrameType"))},
    {.name = "jdk.types.ThreadGroup",
     .id = JFR_THREAD_GROUP,
     JFR_FIELDS(REFERENCE("parent", "jdk.types.ThreadGroup"), PLAIN("name", STRING))},
    {.name = "java.lang.Thread",
     .id = JFR_THREAD,
     JFR_FIELDS(PLAIN("osName", STRING), PLAIN("osThreadId", "long"), PLAIN("javaName", STRING),
                PLAIN("javaThreadId", "long"), REFERENCE("group", "jdk.types.ThreadGroup"),
                PLAIN("virtual", "boolean"))},
    {.name = "jdk.types.FrameType",
     .id = JFR_FRAME_TYPE,
     .flags = JFR_TYPE_SIMPLE | JFR_TYPE_WHOLE_POOL,
     JFR_FIELDS(PLAIN("description", STRING))},
    {.name = "jdk.types.ThreadState",
     .id = JFR_THREAD_STATE,
     .flags = JFR_TYPE_SIMPLE | JFR_TYPE_WHOLE_POOL,
     JFR_FIELDS(PLAIN("name", STRING))},

    {.name = "boolean"},
    {.name = "byte"},
    {.name = "char"},
    {.name = "short"},
    {.name = "int"},
    {.name = "long"},
    {.name = "float"},
    {.name = "double"},
    {.name = STRING},

    {ANNOTATION("jdk.jfr.Label"), JFR_FIELDS(PLAIN("value", STRING))},
    {ANNOTATION("jdk.jfr.Description"), JFR_FIELDS(PLAIN("value", STRING))},
    {ANNOTATION("jdk.jfr.Category"),
     JFR_FIELDS({.name = "value", .type = STRING, .flags = JFR_FIELD_ARRAY})},
    {ANNOTATION("jdk.jfr.Experimental")},
    {ANNOTATION("jdk.jfr.ContentType")},
    {CONTENT_TYPE("jdk.jfr.Timestamp"), JFR_FIELDS(PLAIN("value", STRING))},
    {CONTENT_TYPE("jdk.jfr.Timespan"), JFR_FIELDS(PLAIN("value", STRING))},
    {CONTENT_TYPE("jdk.jfr.DataAmount"), JFR_FIELDS(PLAIN("value", STRING))},
    {CONTENT_TYPE("jdk.jfr.MemoryAddress")},
    {CONTENT_TYPE("jdk.jfr.Percentage")},
    {CONTENT_TYPE("jdk.jfr.Frequency")},
    {CONTENT_TYPE("jdk.jfr.Unsigned")},
};

static const char *const FRAME_TYPES[] = {
    [JFR_FRAME_INTERPRETED] = "Interpreted",
    [JFR_FRAME_JIT_COMPILED] = "JIT compiled",
    [JFR_FRAME_INLINED] = "Inlined",
    [JFR_FRAME_NATIVE] = "Native",
    [JFR_FRAME_CPP] = "C++",
    [JFR_FRAME_KERNEL] = "Kernel",
    [JFR_FRAME_C1_COMPILED] = "C1 compiled",
};

static const char *const THREAD_STATES[] = {
    [JFR_THREAD_STATE_DEFAULT] = "STATE_DEFAULT",
    [JFR_THREAD_STATE_RUNNABLE] = "STATE_RUNNABLE",
    [JFR_THREAD_STATE_SLEEPING] = "STATE_SLEEPING",
};

static jfr_status define_names(jfr_writer *writer, jfr_writer_type type, const char *const *names,
                               size_t count)
{
    for (size_t id = 0; id < count; id++)
        JFR_TRY(jfr_writer_define(writer, type, id, JFR_ARGS(jfr_arg_text(names[id]))));
    return JFR_OK;
}

jfr_status jfr_writer_add_builtins(jfr_writer *writer)
{
    JFR_TRY(jfr_writer_declare(writer, BUILTINS, JFR_COUNT_OF(BUILTINS), NULL, NULL));
    JFR_TRY(define_names(writer, JFR_FRAME_TYPE, FRAME_TYPES, JFR_COUNT_OF(FRAME_TYPES)));
    return define_names(writer, JFR_THREAD_STATE, THREAD_STATES, JFR_COUNT_OF(THREAD_STATES));
}
