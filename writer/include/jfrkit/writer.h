/* jfrkit: writing JDK Flight Recorder files. SPDX-License-Identifier: Apache-2.0
 *
 * Declare types from a static table, make constants, write events:
 *
 *     static const jfr_type_spec order_spec = {
 *         .name = "shop.Order", .flags = JFR_TYPE_EVENT, .label = "Order", .category = "Shop",
 *         JFR_FIELDS(JFR_FIELD_START_TIME, JFR_FIELD_EVENT_THREAD,
 *                    {.name = "size", .type = "long", .unit = JFR_UNIT_BYTES})};
 *
 *     jfr_writer_open(&writer, "shop.jfr", NULL, &err);
 *     jfr_writer_declare(writer, &order_spec, 1, &order, &err);
 *     uint64_t thread = jfr_writer_intern(writer, JFR_THREAD, JFR_ARGS(...));
 *     jfr_writer_event(writer, order, JFR_ARGS(jfr_arg_long(jfr_writer_now(writer)),
 *                                              jfr_arg_id(thread), jfr_arg_long(4096)));
 *     jfr_writer_close(writer, jfr_writer_now(writer), &err);
 *
 * A chunk holds only the types and the constants that its events reach, each once. Events wait in
 * memory: output happens in jfr_writer_flush(), _rotate(), _switch() and _close() alone.
 *
 * Failures are of two sorts, and jfr_writer_close() reports both, so it is enough to check there:
 *
 *   - Sticky: JFR_IO, JFR_NOMEM, JFR_LIMIT (a chunk of 2 GiB) and whatever a sink returns. The file
 *     stays as the last good flush left it. From then on every call that could change the writer
 *     gives the same failure; the entries below do not repeat this.
 *   - Refused: a call that breaks its contract gives JFR_INVALID and changes nothing, and the
 *     writer goes on. jfr_writer_status() has the first refusal's reason.
 *
 * A writer copies what it is given, and keeps no pointer of yours but its callbacks and their
 * contexts. A pointer may be NULL only for a jfr_error, an empty list, or where its entry says so.
 *
 * Use a writer from one thread at a time; different writers share nothing. It starts no thread, and
 * calls its callbacks on yours. Nothing here prints or exits, and only jfr_writer_now() is
 * signal-safe. SIGPIPE and SIGXFSZ are left to the program: ignore them to get JFR_IO instead.
 */
#ifndef JFRKIT_WRITER_H
#define JFRKIT_WRITER_H

#include <jfrkit/common.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Made by jfr_writer_open() or _open_sink(); freed by jfr_writer_close() or _abandon(). */
typedef struct jfr_writer jfr_writer;

/** A type's id, as the file has it. Never 0 or 1. It lasts as long as its writer. */
typedef uint32_t jfr_writer_type;

/* ---- Writers ---- */

/** Lets a program with its own tables encode only the entries that end up in the file. During a
 *  flush, rotation, switch or close it is asked, once in a chunk, for each constant that an event
 *  reaches and that has no definition.
 *  It should call jfr_writer_define(), and may intern and define others. To flush, rotate, switch
 *  or close is refused there, and it must not abandon the writer. */
typedef void (*jfr_resolver)(void *context, jfr_writer *writer, jfr_writer_type type, uint64_t id);

/** Gets each finished chunk, whole. The bytes are the writer's, and valid during the call. It must
 *  not call that writer. To fail, fill in *err, which is never NULL, and return its status. */
typedef jfr_status (*jfr_sink)(void *context, const void *chunk, size_t size, jfr_error *err);

/** Zero means default. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size; /**< sizeof as the caller compiled it; JFR_WRITER_OPTS sets it. */
    uint64_t flags;     /**< JFR_WRITER_ flags. */
    /** The recording's one clock: it showed start_ticks at start_ns since the Unix epoch.
     *  Default: nanoseconds, counted from 0 at the moment of opening. Small ticks are short. */
    int64_t start_ns, start_ticks, ticks_per_second;
    jfr_resolver resolve;          /**< Default: none. */
    void *resolve_context;         /**< Borrowed until the writer is freed. */
    const char *locale;            /**< Default: "en_US". */
    int32_t gmt_offset_ms, dst_ms; /**< The time zone in which tools show times. Default: UTC. */
} jfr_writer_opts;
#define JFR_WRITER_OPTS(...)                                                                       \
    ((jfr_writer_opts){.struct_size = sizeof(jfr_writer_opts), __VA_ARGS__})

/** For programs that copy another file's metadata: no type is built in, not even "long", and types
 *  are taken as they are, under repeated names too. */
#define JFR_WRITER_BARE 1u

/** Creates or empties the file, and gives a writer that the caller must close or abandon. A name
 *  that ends in .gz, .lz4, .zst or .xz has each chunk compressed when it is finished; such a file,
 *  or a pipe, gets nothing from a flush. opts may be NULL.
 *  On failure *out is NULL and the result is JFR_IO (the file), JFR_INVALID (a negative tick rate,
 *  or no struct_size), JFR_UNSUPPORTED (an option or flag of a later release) or JFR_NOMEM. */
JFR_API jfr_status jfr_writer_open(jfr_writer **out, const char *path, const jfr_writer_opts *opts,
                                   jfr_error *err);

/** The same, to a callback. context is borrowed until the writer is freed, and may be NULL.
 *  Fails in the same ways but for JFR_IO, and with JFR_INVALID if sink is NULL. */
JFR_API jfr_status jfr_writer_open_sink(jfr_writer **out, jfr_sink sink, void *context,
                                        const jfr_writer_opts *opts, jfr_error *err);

/** Makes the file on disk a complete recording, up to now_ticks, that every JDK reads. That takes
 *  two system calls. The file outlasts the process, not the machine: there is no fsync.
 *  Fails with JFR_IO, JFR_NOMEM or JFR_LIMIT; JFR_INVALID inside a resolver. */
JFR_API jfr_status jfr_writer_flush(jfr_writer *writer, int64_t now_ticks, jfr_error *err);

/** Ends the chunk at now_ticks, begins the next, and forgets the constants that have expired. A
 *  chunk with no event yet is only flushed. Rotate well before 2 GiB, the limit of a chunk.
 *  Fails as a flush does, or with what the sink returns. An id that the chunk leaves undefined does
 *  not fail it, but is noted as a refusal. */
JFR_API jfr_status jfr_writer_rotate(jfr_writer *writer, int64_t now_ticks, jfr_error *err);

/** Ends this file and goes on in another, with the same types, constants and clock. The new one is
 *  created or emptied, even if it is the one in use.
 *  If it cannot be opened the result is JFR_IO or JFR_NOMEM and the old file goes on. That alone is
 *  neither sticky nor reported by jfr_writer_close(). Otherwise fails as a rotation does. */
JFR_API jfr_status jfr_writer_switch(jfr_writer *writer, const char *path, int64_t now_ticks,
                                     jfr_error *err);

/** Ends the last chunk, closes the file, and frees the writer whatever the result, which is that of
 *  jfr_writer_status(). After refusals the file is complete but for what was refused.
 *  writer may be NULL. Inside a resolver this is refused, and frees nothing. */
JFR_API jfr_status jfr_writer_close(jfr_writer *writer, int64_t now_ticks, jfr_error *err);

/** Frees the writer and writes nothing more, as a forked child must. The file stays as the last
 *  flush left it. writer may be NULL. */
JFR_API void jfr_writer_abandon(jfr_writer *writer);

/** The sticky failure; else JFR_INVALID for the first refused call; else JFR_OK. */
JFR_API jfr_status jfr_writer_status(const jfr_writer *writer, jfr_error *err);

/** The start ticks plus the monotonic time since opening, in ticks. Safe from any thread or signal
 *  handler until the writer is freed. */
JFR_API int64_t jfr_writer_now(const jfr_writer *writer);

/** Later releases add no fields. */
typedef struct {
    uint64_t chunk_index;   /**< How many chunks are finished. */
    uint64_t chunk_bytes;   /**< Of the current chunk so far, waiting events included. */
    uint64_t pending_bytes; /**< Of the events since the last flush. */
    uint64_t written_bytes; /**< In this file, after compression. */
    uint64_t memory_bytes;  /**< About what the writer holds. Rotating lets constants go. */
} jfr_writer_totals;

/** For deciding when to flush, rotate or switch. Never fails. */
JFR_API jfr_writer_totals jfr_writer_get_totals(const jfr_writer *writer);

/* ---- Types ---- */

/** The built-in pool types, with their fields (* marks an id), which are those of JDK 25 less a
 *  package's module. Also built in: Java's primitive types, java.lang.String, and the annotations
 *  jdk.jfr.Label, Description, Category, Experimental, Unsigned and those of jfr_unit. */
enum {
    /** jdk.types.Symbol: string */
    JFR_SYMBOL = 2,
    /** jdk.types.Package: *name, exported */
    JFR_PACKAGE = 3,
    /** jdk.types.ClassLoader: *type, *name */
    JFR_CLASS_LOADER = 4,
    /** java.lang.Class: *classLoader, *name, *package, modifiers, hidden */
    JFR_CLASS = 5,
    /** jdk.types.Method: *type, *name, *descriptor, modifiers, hidden */
    JFR_METHOD = 6,
    /** jdk.types.StackTrace: truncated, then a count of frames and for each, leaf first:
     *  *method, lineNumber, bytecodeIndex, *type */
    JFR_STACK_TRACE = 7,
    /** jdk.types.ThreadGroup: *parent, name (a string) */
    JFR_THREAD_GROUP = 8,
    /** java.lang.Thread: osName, osThreadId, javaName, javaThreadId, *group, virtual */
    JFR_THREAD = 9,
    /** jdk.types.FrameType. Its constants are defined already: JFR_FRAME_. */
    JFR_FRAME_TYPE = 10,
    /** jdk.types.ThreadState. Its constants are defined already: JFR_THREAD_STATE_. */
    JFR_THREAD_STATE = 11
};

/** Ids of JFR_FRAME_TYPE. async-profiler's converter goes by these numbers, not by the names. */
enum {
    JFR_FRAME_INTERPRETED = 0,
    JFR_FRAME_JIT_COMPILED = 1,
    JFR_FRAME_INLINED = 2,
    JFR_FRAME_NATIVE = 3, /**< C code. */
    JFR_FRAME_CPP = 4,
    JFR_FRAME_KERNEL = 5,
    JFR_FRAME_C1_COMPILED = 6
};

/** Ids of JFR_THREAD_STATE. */
enum {
    JFR_THREAD_STATE_DEFAULT = 0, /**< What marks a profiler's CPU sample. */
    JFR_THREAD_STATE_RUNNABLE = 1,
    JFR_THREAD_STATE_SLEEPING = 2
};

/** Short for the annotation that tells tools what a number means. */
typedef enum {
    JFR_UNIT_NONE = 0,
    JFR_UNIT_TIMESTAMP_TICKS = 1,
    JFR_UNIT_TIMESTAMP_EPOCH_MS = 2,
    JFR_UNIT_TIMESPAN_TICKS = 3,
    JFR_UNIT_TIMESPAN_NS = 4,
    JFR_UNIT_TIMESPAN_MS = 5,
    JFR_UNIT_TIMESPAN_SECONDS = 6,
    JFR_UNIT_BYTES = 7,
    JFR_UNIT_BITS = 8,
    JFR_UNIT_ADDRESS = 9,
    JFR_UNIT_FRACTION = 10, /**< 1.0 is 100%. */
    JFR_UNIT_FREQUENCY = 11
} jfr_unit;

/** An annotation for which a spec has no member of its own. */
typedef struct {
    const char *type; /**< The name of an annotation type. */
    /** Key, value, key, value, ..., NULL; or NULL. An array has the keys "value-0", "value-1"... */
    const char *const *members;
} jfr_annotation_spec;

#define JFR_FIELD_CONSTANT 1u /**< Holds an id into its type's pool. */
#define JFR_FIELD_ARRAY 2u    /**< Holds any number of values of its type. */
#define JFR_FIELD_UNSIGNED 4u /**< Tools show it without a sign. */
#define JFR_FIELD_SETTING 8u  /**< No field, but an event's setting: it takes no value. */

/** All but name and type are optional. */
typedef struct {
    const char *name;
    const char *type; /**< A type's name, such as "long" or "java.lang.Class". */
    uint32_t flags;   /**< JFR_FIELD_ flags. */
    jfr_unit unit;
    const char *label, *description;
    const char *default_value; /**< Of a setting. */
    jfr_writer_type type_id;   /**< In place of type. */
    const jfr_annotation_spec *annotations;
    size_t annotation_count;
} jfr_field_spec;

#define JFR_TYPE_EVENT 1u      /**< Its first field is startTime; duration, if any, the second. */
#define JFR_TYPE_ANNOTATION 2u /**< Its fields are an annotation's members. */
#define JFR_TYPE_SIMPLE 4u     /**< It has one field, and stands for that field's value. */
#define JFR_TYPE_WHOLE_POOL 8u /**< An enumeration: written whole, and it never expires. */
#define JFR_TYPE_ALWAYS 16u    /**< Declared in every chunk, used or not. */

/** All but name are optional. */
typedef struct {
    const char *name;
    uint32_t flags;         /**< JFR_TYPE_ flags. */
    jfr_writer_type id;     /**< Default: the lowest that is free. */
    const char *super_name; /**< Default: by the flags. */
    const char *label, *description;
    const char *category; /**< Levels are separated by slashes: "Java Virtual Machine/Profiling". */
    const jfr_field_spec *fields;
    size_t field_count;
    const jfr_annotation_spec *annotations;
    size_t annotation_count;
} jfr_type_spec;

/** Private to the macros of this header. */
#define JFR_LIST_(type, ...) (sizeof((const type[]){__VA_ARGS__}) / sizeof(type))

/** For the initializer of a spec, in C: a list and its count. */
#define JFR_FIELDS(...)                                                                            \
    .fields = (const jfr_field_spec[]){__VA_ARGS__},                                               \
    .field_count = JFR_LIST_(jfr_field_spec, __VA_ARGS__)
#define JFR_ANNOTATIONS(...)                                                                       \
    .annotations = (const jfr_annotation_spec[]){__VA_ARGS__},                                     \
    .annotation_count = JFR_LIST_(jfr_annotation_spec, __VA_ARGS__)

/* clang-format off */
/** The fields with which the JDK's events begin, in this order. */
#define JFR_FIELD_START_TIME \
    {.name = "startTime", .type = "long", .unit = JFR_UNIT_TIMESTAMP_TICKS, .label = "Start Time"}
#define JFR_FIELD_DURATION \
    {.name = "duration", .type = "long", .unit = JFR_UNIT_TIMESPAN_TICKS, .label = "Duration"}
#define JFR_FIELD_EVENT_THREAD \
    {.name = "eventThread", .type = "java.lang.Thread", .flags = JFR_FIELD_CONSTANT, \
     .label = "Event Thread"}
#define JFR_FIELD_STACK_TRACE \
    {.name = "stackTrace", .type = "jdk.types.StackTrace", .flags = JFR_FIELD_CONSTANT, \
     .label = "Stack Trace"}
/* clang-format on */

/** Declares count types, at any time. They are copied, and may refer to one another and to earlier
 *  ones. types, which may be NULL, gets their ids. Either all are declared or none.
 *  Fails with JFR_NOMEM, or JFR_INVALID: a name or id is taken, a type or annotation is unknown, or
 *  some reader of the file would not accept a type. *err says which type, and why. */
JFR_API jfr_status jfr_writer_declare(jfr_writer *writer, const jfr_type_spec *specs, size_t count,
                                      jfr_writer_type *types, jfr_error *err);

/** 0 if no type has this name, which is no failure. Of a repeated name, the first. */
JFR_API jfr_writer_type jfr_writer_find_type(const jfr_writer *writer, const char *name);

/* ---- Values ---- */

/** Set by the jfr_arg_ functions below. */
typedef enum {
    JFR_ARG_LONG = 1,
    JFR_ARG_DOUBLE = 2,
    JFR_ARG_STRING = 3,
    JFR_ARG_ID = 4,
    JFR_ARG_COUNT = 5
} jfr_arg_kind;

/** Events and constants are given as a flat list of these, one for each field in order. An array is
 *  its count and then its elements; an inline object is its fields. A string is borrowed until the
 *  call that takes the list returns. */
typedef struct {
    jfr_arg_kind kind;
    uint32_t size;
    union {
        int64_t integer;
        uint64_t id;
        double real;
        const char *text;
    } as;
} jfr_arg;

/** For the last two parameters of a call, in C. Each value is evaluated once. */
#define JFR_ARGS(...) ((const jfr_arg[]){__VA_ARGS__}), JFR_LIST_(jfr_arg, __VA_ARGS__)

/** For a boolean, byte, char, short, int or long. It is cut to the field's width, as by a cast. */
static inline jfr_arg jfr_arg_long(int64_t value)
{
    jfr_arg arg = {JFR_ARG_LONG, 0, {value}};
    return arg;
}

/** For a float or a double. */
static inline jfr_arg jfr_arg_double(double value)
{
    jfr_arg arg = {JFR_ARG_DOUBLE, 0, {0}};
    arg.as.real = value;
    return arg;
}

/** Standard or Java's modified UTF-8; other bytes become U+FFFD. NULL is the null string. */
static inline jfr_arg jfr_arg_string(const char *data, size_t size)
{
    jfr_arg arg = {JFR_ARG_STRING, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, {0}};
    arg.as.text = data;
    return arg;
}

/** The same, of text that ends in a NUL. */
static inline jfr_arg jfr_arg_text(const char *text)
{
    return jfr_arg_string(text, text ? strlen(text) : 0);
}

/** For a JFR_FIELD_CONSTANT. 0 is null, unless the pool defines it. */
static inline jfr_arg jfr_arg_id(uint64_t id)
{
    jfr_arg arg = {JFR_ARG_ID, 0, {0}};
    arg.as.id = id;
    return arg;
}

/** Before the elements of a JFR_FIELD_ARRAY. */
static inline jfr_arg jfr_arg_count(size_t count)
{
    jfr_arg arg = {JFR_ARG_COUNT, 0, {(int64_t)count}};
    return arg;
}

/* ---- Events ---- */

/** Adds an event to the current chunk. The id in a jdk.ActiveSetting must be an event type, which
 *  the chunk then declares.
 *  Fails with JFR_NOMEM, JFR_LIMIT, or JFR_INVALID: type is no event type, the values do not fit
 *  its fields, a string has over 256 MiB, or inline objects nest over 32 deep. */
JFR_API jfr_status jfr_writer_event(jfr_writer *writer, jfr_writer_type type, const jfr_arg *args,
                                    size_t count);

/* ---- Constants ----
 *
 * A constant is kept through the chunk in which it was last interned, defined or reached by an
 * event, and through the next one; beyond that, while it is retained or a kept one refers to it.
 * Then it expires, so memory stays bounded however long the recording. The writer never gives an
 * id out twice. An id that an event reaches must be defined by the end of that chunk, by the
 * resolver if need be; if not, readers see null there and the writer notes a refusal.
 *
 * A type's ids come either all from the writer (intern, new_id) or all from the caller. Keep your
 * own below 2^31: async-profiler's converter cuts them to 32 bits, and shows a thread's as its tid.
 * Give none a second meaning, even after it has expired and the writer can no longer tell.
 */

/** The id of the constant with these values, which is made if there is none.
 *  0 on failure, which jfr_writer_status() tells: JFR_NOMEM, or JFR_INVALID if type is unknown or
 *  an event type, takes the caller's ids, or the values do not fit it, as for an event. */
JFR_API uint64_t jfr_writer_intern(jfr_writer *writer, jfr_writer_type type, const jfr_arg *args,
                                   size_t count);

/** Interns a JFR_SYMBOL, so it is not for a JFR_WRITER_BARE writer. NULL gives the null id, 0. */
JFR_API uint64_t jfr_writer_symbol(jfr_writer *writer, const char *text);

/** An id to define later: for a cycle, or to leave it to the resolver.
 *  0, and a refusal, if type is unknown or an event type, or takes the caller's ids. */
JFR_API uint64_t jfr_writer_new_id(jfr_writer *writer, jfr_writer_type type);

/** Gives an id its values. Saying the same again is harmless. Other values are JFR_INVALID, since
 *  the JDK would go on showing the old ones: a renamed thread needs a new id.
 *  Also fails with JFR_NOMEM, or JFR_INVALID: type is unknown or an event type, the values do not
 *  fit it, the id is 2^63 or more, or the type takes the writer's ids and this is none of them. */
JFR_API jfr_status jfr_writer_define(jfr_writer *writer, jfr_writer_type type, uint64_t id,
                                     const jfr_arg *args, size_t count);

/** Whether the id is defined and has not expired. False after a sticky failure. */
JFR_API bool jfr_writer_has(const jfr_writer *writer, jfr_writer_type type, uint64_t id);

/** Keeps a constant, and all that it refers to, until as many releases. That does not write it.
 *  JFR_INVALID if it is not defined. */
JFR_API jfr_status jfr_writer_retain(jfr_writer *writer, jfr_writer_type type, uint64_t id);

/** Undoes one jfr_writer_retain(). JFR_INVALID if the constant is not retained. */
JFR_API jfr_status jfr_writer_release(jfr_writer *writer, jfr_writer_type type, uint64_t id);

/* ---- Encoded input, for programs that rewrite recordings ----
 *
 * These bytes are copied, and not looked into. Their types must be JFR_TYPE_ALWAYS or be reached
 * from such a one, and the rules for ids are the caller's to keep.
 */

/** Whole event records, each with its size and type id. Fails with JFR_NOMEM or JFR_LIMIT. */
JFR_API jfr_status jfr_writer_append_events(jfr_writer *writer, const void *records, size_t size);

/** count entries of a pool, each an id and a value, for the next checkpoint. An empty pool is left
 *  out. Fails with JFR_NOMEM, or JFR_INVALID if type is unknown or an event type. */
JFR_API jfr_status jfr_writer_append_pool(jfr_writer *writer, jfr_writer_type type, size_t count,
                                          const void *entries, size_t size);

/** What a copied chunk says of itself. Later releases add no fields. */
typedef struct {
    int64_t start_ns; /**< Must differ from that of every other chunk in the file. */
    int64_t duration_ns, start_ticks, ticks_per_second;
    uint64_t metadata_id; /**< Must differ from the previous chunk's if the types do. */
    uint16_t major, minor;
} jfr_chunk_facts;

/** Has the current chunk state these facts in place of the writer's own, and be written even with
 *  no event. They are copied, not checked, and hold until the chunk ends. */
JFR_API void jfr_writer_describe_chunk(jfr_writer *writer, const jfr_chunk_facts *facts);

#ifdef __cplusplus
}
#endif

#endif
