/* jfrkit: reading JDK Flight Recorder files. SPDX-License-Identifier: Apache-2.0
 *
 * A reader gives chunks, a chunk gives events, and an event's fields are values:
 *
 *     jfr_chunk *chunk;
 *     while (jfr_reader_next(reader, &chunk, &err) != JFR_END) {
 *         if (!chunk) {
 *             fprintf(stderr, "%s\n", err.message);
 *             continue;
 *         }
 *         jfr_event event;
 *         for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
 *             jfr_string name = jfr_value_string(jfr_event_get(&event, "eventThread.javaName"));
 *             ...
 *         }
 *         if (jfr_chunk_damage(chunk, &err) != JFR_OK)
 *             fprintf(stderr, "%s\n", err.message);
 *         jfr_chunk_free(chunk);
 *     }
 *
 * Values, strings, events and pools borrow from their chunk. Types, fields and annotations borrow
 * from its schema. Use a reader from one thread at a time; a loaded chunk may be read by many.
 * Nothing here prints, exits, or is signal-safe.
 *
 * Looking up what is not there gives NULL or a null value, and both may be passed on to the next
 * lookup, so a chain of them needs one check at its end.
 */
#ifndef JFRKIT_READER_H
#define JFRKIT_READER_H

#include <jfrkit/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jfr_reader jfr_reader;
typedef struct jfr_chunk jfr_chunk;
typedef struct jfr_schema jfr_schema;
typedef struct jfr_type jfr_type;
typedef struct jfr_field jfr_field;
typedef struct jfr_annotation jfr_annotation;
typedef struct jfr_pool jfr_pool;
typedef struct jfr_query jfr_query;

/** What a search for an index gives when it finds nothing. */
#define JFR_NOT_FOUND SIZE_MAX

/* ---- Readers ---- */

/** Zero means default. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size;     /**< sizeof as the caller compiled it; JFR_READER_OPTS sets it. */
    size_t max_chunk_bytes; /**< A larger chunk is refused with JFR_LIMIT. Default: 2 GiB. */
    uint64_t flags;         /**< JFR_READER_ flags. */
    const char *name;       /**< What messages call an input in memory. */
} jfr_reader_opts;
#define JFR_READER_OPTS(...)                                                                       \
    ((jfr_reader_opts){.struct_size = sizeof(jfr_reader_opts), __VA_ARGS__})

/** Leave the costly part of reading a chunk to jfr_chunk_load(), which any thread may call. */
#define JFR_READER_DEFER_LOAD 1u

/** Opens a file, a pipe, a directory of recordings or chunks, or standard input ("-"). The content
 *  may be plain, gzip, LZ4 frame, zstd, xz, bzip2, zip or tar; none of it is read yet. The caller
 * closes *out. path and opts are not kept, and opts may be NULL. On failure *out is NULL and the
 * result is JFR_IO, JFR_NOT_JFR (an empty directory), JFR_INVALID (no struct_size), JFR_UNSUPPORTED
 * (an option or flag of a later release) or JFR_NOMEM. */
JFR_API jfr_status jfr_reader_open(jfr_reader **out, const char *path, const jfr_reader_opts *opts,
                                   jfr_error *err);

/** The same, from the current position of fd, which stays the caller's: the reader keeps a
 *  duplicate, so the position moves. name, which may be NULL, is copied for messages. */
JFR_API jfr_status jfr_reader_open_fd(jfr_reader **out, int fd, const char *name,
                                      const jfr_reader_opts *opts, jfr_error *err);

/** The same, from data[0..size), which is borrowed until the reader is closed. */
JFR_API jfr_status jfr_reader_open_memory(jfr_reader **out, const void *data, size_t size,
                                          const jfr_reader_opts *opts, jfr_error *err);

/** Gives the next chunk, which the caller frees, or JFR_END.
 *  Any other result leaves *out NULL and says in *err what was lost: JFR_TRUNCATED, JFR_CORRUPT,
 *  JFR_NOT_JFR, JFR_UNSUPPORTED (a version, or an archive's entry), JFR_LIMIT, JFR_IO or JFR_NOMEM.
 * Call again to get whatever follows the damage; JFR_END always comes in the end. A chunk of which
 * a part was saved comes with JFR_OK, and jfr_chunk_damage() says so. */
JFR_API jfr_status jfr_reader_next(jfr_reader *reader, jfr_chunk **out, jfr_error *err);

/** The name of the directory's file or the archive's entry that jfr_reader_next() was last in, or
 *  NULL if the input is neither. Valid until the next call. With it a caller can tell a README
 *  that gave JFR_NOT_JFR from a lost recording. */
JFR_API const char *jfr_reader_entry(const jfr_reader *reader);

/** How many bytes of the input, as stored, lie behind the reader. For progress. */
JFR_API uint64_t jfr_reader_position(const jfr_reader *reader);

/** Chunks from this reader stay valid. NULL is allowed. */
JFR_API void jfr_reader_close(jfr_reader *reader);

/** Whether a file that begins with these bytes is a recording, compressed, or an archive. */
JFR_API bool jfr_is_recording(const void *start, size_t size);

/** Calls visit for each regular file in and below a directory, in the order in which a reader takes
 *  them: by name, hidden ones left out. A path that is no directory is visited as it is. So is a
 *  directory that cannot be listed, which fails when it is opened. A result other than JFR_OK from
 *  visit ends the listing and is returned; its own failure is JFR_NOMEM. file is valid during the
 *  call. */
JFR_API jfr_status jfr_list_files(const char *path,
                                  jfr_status (*visit)(void *context, const char *file),
                                  void *context, jfr_error *err);

/* ---- Chunks ---- */

/** Owned by the chunk. Later releases may add fields at the end. */
typedef struct {
    const char *file;      /**< The name of the file that holds the chunk. */
    uint64_t index;        /**< Its place among that file's chunks, from 0. */
    uint64_t offset_bytes; /**< Where it begins in that file, after decompression. */
    uint64_t size_bytes;   /**< As it is read: without a lost tail; of format 0.9, as translated. */
    int64_t start_ns;      /**< Since the Unix epoch. */
    int64_t duration_ns;
    int64_t start_ticks;
    int64_t ticks_per_second; /**< Always positive. */
    uint16_t major, minor;    /**< The format's version in the file. */
    bool finished;            /**< False if its JVM was still writing it, or was killed. */
    bool final;               /**< The last chunk of its JVM (format 2.1 only). */
} jfr_chunk_info;

/** Reads the chunk's bytes and its metadata. Needed only with JFR_READER_DEFER_LOAD, and then
 *  before anything but jfr_chunk_get_info() and jfr_chunk_free(). A second call does nothing.
 *  Fails with JFR_IO, JFR_TRUNCATED (the file shrank), JFR_NOMEM, or for the metadata with
 *  JFR_CORRUPT, JFR_UNSUPPORTED or JFR_LIMIT. The chunk can then only be freed. */
JFR_API jfr_status jfr_chunk_load(jfr_chunk *chunk, jfr_error *err);

/** The same, with up to this many threads, the caller's among them, for a large chunk. */
JFR_API jfr_status jfr_chunk_load_parallel(jfr_chunk *chunk, unsigned threads, jfr_error *err);

/** Ends all that borrows from the chunk. No other thread may be using it. NULL is allowed. */
JFR_API void jfr_chunk_free(jfr_chunk *chunk);

/** Never NULL, and valid as long as the chunk. */
JFR_API const jfr_chunk_info *jfr_chunk_get_info(const jfr_chunk *chunk);

/** Valid as long as the chunk, or longer by jfr_schema_retain(). */
JFR_API const jfr_schema *jfr_chunk_schema(const jfr_chunk *chunk);

/** The whole chunk in format 2, header included. A chunk of format 0.9 has been translated.
 *  size may be NULL. */
JFR_API const uint8_t *jfr_chunk_bytes(const jfr_chunk *chunk, size_t *size);

/** JFR_OK, or the worst damage met so far. Reading never fails by itself: it ends early or gives
 *  null values and notes the cause here, so ask when you are done with a chunk. The cause is
 *  JFR_TRUNCATED, JFR_CORRUPT, JFR_LIMIT or, before all others, JFR_NOMEM. */
JFR_API jfr_status jfr_chunk_damage(const jfr_chunk *chunk, jfr_error *err);

/** By this chunk's clock. Results beyond 64 bits are clamped. */
JFR_API int64_t jfr_chunk_ticks_to_epoch_ns(const jfr_chunk *chunk, int64_t ticks);
JFR_API int64_t jfr_chunk_ticks_to_duration_ns(const jfr_chunk *chunk, int64_t ticks);

/* ---- Schemas: the types that a chunk declares ---- */

typedef enum {
    JFR_KIND_NULL = 0, /**< No value: a null, a missing constant, or no such field. */
    JFR_KIND_BOOLEAN = 1,
    JFR_KIND_BYTE = 2,
    JFR_KIND_CHAR = 3,
    JFR_KIND_SHORT = 4,
    JFR_KIND_INT = 5,
    JFR_KIND_LONG = 6,
    JFR_KIND_FLOAT = 7,
    JFR_KIND_DOUBLE = 8,
    JFR_KIND_STRING = 9,
    JFR_KIND_OBJECT = 10,
    JFR_KIND_ARRAY = 11 /**< Only of values: a type is never an array. */
} jfr_kind;

/** What a number means, by its field's annotations. */
typedef enum {
    JFR_MEANING_NONE = 0,
    JFR_MEANING_TIMESTAMP = 1,
    JFR_MEANING_TIMESPAN = 2,
    JFR_MEANING_BYTES = 3,
    JFR_MEANING_BITS = 4,
    JFR_MEANING_ADDRESS = 5,
    JFR_MEANING_FRACTION = 6, /**< 1.0 is 100%. */
    JFR_MEANING_FREQUENCY = 7
} jfr_meaning;

/** Chunks of one reader with the same metadata share a schema. While you retain one, the pointer
 *  tells whether handles bound to it fit another chunk. A schema never changes, and any thread
 *  may retain or release it. Both accept NULL. */
JFR_API const jfr_schema *jfr_schema_retain(const jfr_schema *schema);
JFR_API void jfr_schema_release(const jfr_schema *schema);

/** Types have the indexes from 0 to the count, in the order of their declaration. */
JFR_API size_t jfr_schema_type_count(const jfr_schema *schema);
JFR_API const jfr_type *jfr_schema_type(const jfr_schema *schema, size_t index);
JFR_API const jfr_type *jfr_schema_type_by_id(const jfr_schema *schema, uint64_t id);

/** By its declared or its modern name. If a name is declared twice, the first. */
JFR_API const jfr_type *jfr_schema_find_type(const jfr_schema *schema, const char *name);

/** An attribute of the recording's region, such as "locale", "gmtOffset" or "dst", or NULL. */
JFR_API const char *jfr_schema_region(const jfr_schema *schema, const char *key);

/** As declared. Like all names and annotations here, it is UTF-8 that ends in a NUL. */
JFR_API const char *jfr_type_name(const jfr_type *type);
/** The name since JDK 11: "jdk.ThreadPark" for format 1.0's "com.oracle.jdk.ThreadPark". */
JFR_API const char *jfr_type_modern_name(const jfr_type *type);
JFR_API const char *jfr_type_super_name(const jfr_type *type); /**< Or NULL. */
JFR_API uint64_t jfr_type_id(const jfr_type *type);  /**< Means nothing in another schema. */
JFR_API size_t jfr_type_index(const jfr_type *type); /**< Its place in the schema. */
JFR_API jfr_kind jfr_type_kind(const jfr_type *type);
JFR_API bool jfr_type_is_event(const jfr_type *type);
/** A simple type stands for the value of its one field. */
JFR_API bool jfr_type_is_simple(const jfr_type *type);

/** Fields have the indexes from 0 to the count, in the order in which they are stored. A search by
 *  name takes linear time, so keep the handle. */
JFR_API size_t jfr_type_field_count(const jfr_type *type);
JFR_API const jfr_field *jfr_type_field(const jfr_type *type, size_t index);
JFR_API const jfr_field *jfr_type_find_field(const jfr_type *type, const char *name);

/** An event type's settings. Each has a field's name, type and annotations, and a default. */
JFR_API size_t jfr_type_setting_count(const jfr_type *type);
JFR_API const jfr_field *jfr_type_setting(const jfr_type *type, size_t index);
JFR_API const char *jfr_setting_default(const jfr_field *setting);

JFR_API const char *jfr_field_name(const jfr_field *field);
JFR_API size_t jfr_field_index(const jfr_field *field); /**< Its place in its type. */
/** Of each element, if it is an array. */
JFR_API const jfr_type *jfr_field_type(const jfr_field *field);
JFR_API bool jfr_field_is_array(const jfr_field *field);
JFR_API bool jfr_field_is_constant(const jfr_field *field); /**< Stored as an id into a pool. */
JFR_API bool jfr_field_is_unsigned(const jfr_field *field);
JFR_API jfr_meaning jfr_field_meaning(const jfr_field *field);
/** For a timestamp or timespan: nanoseconds per unit, or 0 for ticks. */
JFR_API int64_t jfr_field_unit_ns(const jfr_field *field);

/** These count from 0, and give NULL past the last. */
JFR_API const jfr_annotation *jfr_type_annotation(const jfr_type *type, size_t index);
JFR_API const jfr_annotation *jfr_field_annotation(const jfr_field *field, size_t index);

/** By the name of the annotation's type, such as "jdk.jfr.Label". */
JFR_API const jfr_annotation *jfr_type_find_annotation(const jfr_type *type, const char *name);
JFR_API const jfr_annotation *jfr_field_find_annotation(const jfr_field *field, const char *name);

JFR_API const jfr_type *jfr_annotation_type(const jfr_annotation *annotation);

/** Members are text under keys: "value", or "value-0", "value-1" and so on for an array.
 *  jfr_annotation_key() counts from 0, and gives NULL past the last. */
JFR_API const char *jfr_annotation_key(const jfr_annotation *annotation, size_t index);
JFR_API const char *jfr_annotation_value(const jfr_annotation *annotation, const char *key);

/* ---- Values ---- */

/** A place in a chunk, cheap to copy. Constants are followed and simple types unwrapped on the way
 *  to it, so a class's name is a string. Zeroed, it is null. */
typedef struct {
    jfr_kind kind;
    const jfr_type *type;   /**< Of each element, if an array. */
    const jfr_field *field; /**< The field that led here; NULL for an event or a pool's entry. */
    const jfr_chunk *chunk;
    const uint8_t *data;  /**< Its encoding. Equal pointers and kinds mean the same constant. */
    const uint8_t *limit; /**< The encoding ends at or before this. */
} jfr_value;

/** An object's field by name, or by a path of names such as "eventThread.group.name". */
JFR_API jfr_value jfr_value_get(jfr_value object, const char *path);

/** The same by a handle, which is faster. Null if the field is not of the object's type. */
JFR_API jfr_value jfr_value_field(jfr_value object, const jfr_field *field);

/** The id that a constant field stores, defined or not. 0 for any other field. */
JFR_API uint64_t jfr_value_field_id(jfr_value object, const jfr_field *field);

/** A boolean or an integer, widened as its field's sign asks (cast an unsigned long to uint64_t).
 *  A float or double is cut towards zero. 0 for anything else. */
JFR_API int64_t jfr_value_long(jfr_value value);

/** Any number, to the nearest double. 0 for anything else. */
JFR_API double jfr_value_double(jfr_value value);

/** Valid UTF-8, however it was stored. No data if the value is no string, or is damaged. */
JFR_API jfr_string jfr_value_string(jfr_value value);

/** A timestamp as nanoseconds since the epoch, or a timespan as nanoseconds; any other number as it
 *  is. INT64_MIN ("no value") and INT64_MAX ("forever") stay as they are. */
JFR_API int64_t jfr_value_ns(jfr_value value);

/** The number of an array's elements or an object's fields. */
JFR_API size_t jfr_value_count(jfr_value value);

/** The length of its encoding, from value.data. */
JFR_API size_t jfr_value_encoded_size(jfr_value value);

/** Steps through an array's elements or an object's fields. The members are private. */
typedef struct {
    jfr_value parent;
    const uint8_t *next;
    size_t index, count;
} jfr_items;

/** Any other value has no items. There is nothing to free. */
JFR_API jfr_items jfr_value_items(jfr_value array_or_object);

/** False after the last item, or at a damaged one. */
JFR_API bool jfr_items_next(jfr_items *items, jfr_value *item);

/* ---- Events ---- */

typedef struct {
    const jfr_type *type;
    jfr_value value;     /**< An object with the event's fields. Its limit is the record's end. */
    size_t offset_bytes; /**< Of the record, in its chunk. */
    size_t size_bytes;
} jfr_event;

/** Steps through a chunk's events in file order, which is not the order of time. Events of
 *  undeclared types are passed over. The members are private. */
typedef struct {
    const jfr_chunk *chunk;
    const uint8_t *next, *stop;
} jfr_events;

/** All of them. There is nothing to free, and a copy steps by itself. */
JFR_API jfr_events jfr_chunk_events(const jfr_chunk *chunk);

/** Those whose records begin in [from_bytes, to_bytes). A record must begin at from_bytes. */
JFR_API jfr_events jfr_chunk_events_between(const jfr_chunk *chunk, size_t from_bytes,
                                            size_t to_bytes);

/** False after the last event, or at a record whose size is impossible. */
JFR_API bool jfr_events_next(jfr_events *events, jfr_event *event);

/** Where the next record begins. */
JFR_API size_t jfr_events_offset(const jfr_events *events);

/** The event whose record begins there, as a jfr_row or jfr_event told. False if none does. */
JFR_API bool jfr_chunk_event_at(const jfr_chunk *chunk, size_t offset_bytes, jfr_event *event);

/** Short for jfr_value_get(event->value, path). */
JFR_API jfr_value jfr_event_get(const jfr_event *event, const char *path);

/** When it began, in nanoseconds since the epoch. */
JFR_API int64_t jfr_event_start_ns(const jfr_event *event);

/* ---- Constant pools. They are indexed on first use, and decoded only where asked. ---- */

/** NULL if the chunk has no constant of this type. */
JFR_API const jfr_pool *jfr_chunk_pool(const jfr_chunk *chunk, const jfr_type *type);

/** Null if there is none. Real recordings do refer to ids that they never define. */
JFR_API jfr_value jfr_chunk_constant(const jfr_chunk *chunk, const jfr_type *type, uint64_t id);

/** Distinct ids, which have the indexes from 0 to this count. Where an id is defined twice, the
 *  definition is the one that the JDK takes. */
JFR_API size_t jfr_pool_count(const jfr_pool *pool);
JFR_API size_t jfr_pool_find(const jfr_pool *pool, uint64_t id); /**< Or JFR_NOT_FOUND. */

/** 0 and a null value past the count. */
JFR_API uint64_t jfr_pool_id(const jfr_pool *pool, size_t index);
JFR_API jfr_value jfr_pool_value(const jfr_pool *pool, size_t index);

/** The entry as stored, after its id: a simple type is not unwrapped. NULL past the count. */
JFR_API const uint8_t *jfr_pool_entry_bytes(const jfr_pool *pool, size_t index, size_t *size);

/** What the pool takes in the chunk, repeated definitions included. */
JFR_API size_t jfr_pool_stored_bytes(const jfr_pool *pool);
JFR_API size_t jfr_pool_stored_count(const jfr_pool *pool);

/** What a chunk's records take, by sort. Later releases add no fields. */
typedef struct {
    size_t metadata_count, metadata_bytes;
    size_t checkpoint_count, checkpoint_bytes;
    size_t undeclared_count, undeclared_bytes;
} jfr_record_totals;

/** Walks the records without decoding them. counts and bytes, which may be NULL, are added to at
 *  each event's jfr_type_index(). */
JFR_API jfr_record_totals jfr_chunk_count_records(const jfr_chunk *chunk, uint64_t *counts,
                                                  uint64_t *bytes);

/* ---- Bulk reading: many times faster than value by value ---- */

#define JFR_ROW_COLUMNS 7

/** Chosen fields of one event. A column holds an integer as jfr_value_long() gives it, or the id
 *  of a constant. Any other field, or a NULL one, gives 0: read those by jfr_chunk_event_at(). */
typedef struct {
    uint32_t tag;
    uint32_t offset_bytes;
    int64_t columns[JFR_ROW_COLUMNS];
} jfr_row;

/** A query picks event types and fields of one schema, which it retains. Once they are selected,
 *  many threads may use it. The caller frees *out; on failure that is NULL, with JFR_NOMEM. */
JFR_API jfr_status jfr_query_new(jfr_query **out, const jfr_schema *schema, jfr_error *err);

/** NULL is allowed. */
JFR_API void jfr_query_free(jfr_query *query);

/** Events of this type give rows with this tag, and fields[i] in column i; the later columns are
 *  undefined. A NULL type selects nothing. Selecting a type again replaces the earlier choice.
 *  JFR_INVALID if there are too many fields, one is of another type, or the type is of another
 *  schema; JFR_LIMIT after 65,535 selections; JFR_NOMEM. */
JFR_API jfr_status jfr_query_select(jfr_query *query, const jfr_type *type, uint32_t tag,
                                    const jfr_field *const *fields, size_t count, jfr_error *err);

/** Fills rows with the next selected events. Gives 0 at the end, or for another schema's query. */
JFR_API size_t jfr_events_next_rows(jfr_events *events, const jfr_query *query, jfr_row *rows,
                                    size_t capacity);

/** What jfr_events_sum() adds up, and where the sums go. */
typedef struct {
    uint64_t tags; /**< Bit n: rows with the tag n may be added up. */
    size_t column; /**< The one to add up. */
    void (*take)(void *context, const jfr_row *row, uint64_t count);
    void *context;
} jfr_sum_request;

/** Gives every remaining selected event to `take`, faster than rows can. Events that agree in their
 *  tag and all other columns may come as one row, with their count and the column's sum, and in any
 *  number of such rows; the first of them comes alone, in its place in the file's order.
 *  Fails only with JFR_NOMEM, before the first row. */
JFR_API jfr_status jfr_events_sum(jfr_events *events, const jfr_query *query,
                                  const jfr_sum_request *request, jfr_error *err);

/** Reads fields of every element in an array of inline objects, such as a stack trace's frames.
 *  columns[i] needs room for jfr_value_count(array) numbers, and gets fields[i] as a row would.
 *  False, with the columns undefined, if the value is no such array or is damaged. */
JFR_API bool jfr_value_columns(jfr_value array, const jfr_field *const *fields, size_t count,
                               int64_t *const *columns);

#ifdef __cplusplus
}
#endif

#endif
