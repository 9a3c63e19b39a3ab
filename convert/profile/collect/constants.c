#include "convert/profile/collect/constants.h"

enum {
    MAX_STACK_DEPTH = 1 << 20,
    MAX_NAME_BYTES = 1 << 16, /* The class file format's own limit. */
    SMALL_FRAME_TYPE_IDS = 16,
};

enum {
    FRAME_METHOD,
    FRAME_KIND,
    FRAME_LINE,
    FRAME_BCI,
    FRAME_COLUMNS,
};

struct constant_finder {
    chunk_constants *found;
    const jfr_chunk *chunk;
    const collect_options *options;
    jfr_error failure;

    /* By a constant's id, or for what is found by value, by its address. */
    jfr_idmap threads, class_names, method_sites, class_sites, texts[TEXT_OBJECT_CLASS + 1],
        named_stacks;
    jfr_idmap placed_sites; /* By a method's site and a line, or else a bci. */
    uint32_t truncated_site;

    const jfr_type *method_type;
    const jfr_field *method_class, *method_name, *method_descriptor;

    /* Bound to the first type of stack trace that is asked for. */
    const jfr_type *stack_type;
    const jfr_pool *stack_pool;
    uint32_t *stack_numbers; /* By index in the pool; 0 if not wanted. */
    const jfr_field *truncated, *frames, *frame_fields[FRAME_COLUMNS];
    uint8_t frame_types[SMALL_FRAME_TYPE_IDS];
    JFR_VEC(int64_t) columns;
};

static bool has_memory(constant_finder *finder, bool granted)
{
    if (!granted && finder->failure.status == JFR_OK)
        jfr_error_set(&finder->failure, JFR_NOMEM, "out of memory");
    return granted;
}

/* Appends to one of the found tables, and gives the index, or 0 without memory. */
#define APPEND(finder, table, ...)                                                                 \
    (has_memory(finder, jfr_vec_push(&(finder)->found->table, __VA_ARGS__))                        \
         ? (uint32_t)(finder)->found->table.count - 1                                              \
         : 0)

static uint32_t remember(constant_finder *finder, jfr_idmap *map, uint64_t key, uint32_t number)
{
    has_memory(finder, jfr_idmap_put(map, key, number));
    return number;
}

static uint32_t add_text(constant_finder *finder, jfr_string text, text_role role)
{
    if (text.size > MAX_NAME_BYTES) {
        for (text.size = MAX_NAME_BYTES; (text.data[text.size] & 0xc0) == 0x80;)
            text.size--;
    }
    return text.size ? APPEND(finder, texts, (local_text){text, role}) : 0;
}

uint32_t find_text(constant_finder *finder, jfr_string text)
{
    uint32_t known = jfr_idmap_get(&finder->texts[TEXT_PLAIN], (uintptr_t)text.data);
    if (known != JFR_ABSENT)
        return known;
    return remember(finder, &finder->texts[TEXT_PLAIN], (uintptr_t)text.data,
                    add_text(finder, text, TEXT_PLAIN));
}

static uint32_t text_of_value(constant_finder *finder, jfr_value value, text_role role)
{
    if (value.kind != JFR_KIND_STRING)
        return 0;
    uint32_t known = jfr_idmap_get(&finder->texts[role], (uintptr_t)value.data);
    if (known != JFR_ABSENT)
        return known;
    return remember(finder, &finder->texts[role], (uintptr_t)value.data,
                    add_text(finder, jfr_value_string(value), role));
}

static uint32_t add_named_site(constant_finder *finder, const char *name)
{
    profile_site site = {.method_name = find_text(finder, jfr_string_of(name))};
    return APPEND(finder, sites, site);
}

uint32_t find_class_site(constant_finder *finder, jfr_value name)
{
    uint32_t text = text_of_value(finder, name, TEXT_OBJECT_CLASS);
    uint32_t known = text ? jfr_idmap_get(&finder->class_sites, text) : 0;
    if (known != JFR_ABSENT)
        return known;
    return remember(finder, &finder->class_sites, text,
                    APPEND(finder, sites, (profile_site){.method_name = text}));
}

/* Profilers give a C or kernel function its library as a class, and one of these descriptors. */
static bool is_foreign_function(jfr_value descriptor)
{
    enum {
        LONGEST_BYTES = 16
    };
    if (descriptor.kind != JFR_KIND_STRING || jfr_value_encoded_size(descriptor) > LONGEST_BYTES)
        return false;
    jfr_string text = jfr_value_string(descriptor);
    return jfr_string_is(text, "()L;") || jfr_string_is(text, "(Lk;)L;");
}

static uint32_t class_name_of(constant_finder *finder, jfr_value method)
{
    uint64_t id = jfr_value_field_id(method, finder->method_class);
    uint32_t known = id ? jfr_idmap_get(&finder->class_names, id) : JFR_ABSENT;
    if (known != JFR_ABSENT)
        return known;
    jfr_value name = jfr_value_get(jfr_value_field(method, finder->method_class), "name");
    return remember(finder, &finder->class_names, id,
                    text_of_value(finder, name, TEXT_FRAME_CLASS));
}

static __attribute__((noinline)) uint32_t add_method_site(constant_finder *finder,
                                                          const jfr_field *field, uint64_t id)
{
    const jfr_type *type = jfr_field_type(field);
    if (type != finder->method_type) {
        finder->method_type = type;
        finder->method_class = jfr_type_find_field(type, "type");
        finder->method_name = jfr_type_find_field(type, "name");
        finder->method_descriptor = jfr_type_find_field(type, "descriptor");
    }
    jfr_value method = jfr_chunk_constant(finder->chunk, type, id);
    profile_site site = {.method_name = text_of_value(
                             finder, jfr_value_field(method, finder->method_name), TEXT_PLAIN)};
    if (site.method_name == 0)
        site.method_name = find_text(finder, jfr_string_of("unknown"));
    if (!is_foreign_function(jfr_value_field(method, finder->method_descriptor)))
        site.class_name = class_name_of(finder, method);
    return remember(finder, &finder->method_sites, id, APPEND(finder, sites, site));
}

JFR_ALWAYS_INLINE uint32_t method_site(constant_finder *finder, const jfr_field *field, uint64_t id)
{
    uint32_t site = jfr_idmap_probe(&finder->method_sites, id)->value;
    return JFR_LIKELY(site != JFR_ABSENT) ? site : add_method_site(finder, field, id);
}

static __attribute__((noinline)) uint32_t add_placed_site(constant_finder *finder, uint64_t key,
                                                          uint32_t method, int32_t place)
{
    profile_site site = finder->found->sites.items[method];
    site.line = JFR_MAX(place, 0);
    site.bci = JFR_MAX(-place, 0);
    return remember(finder, &finder->placed_sites, key, APPEND(finder, sites, site));
}

/* A name shows the bci only where there is no line. */
JFR_ALWAYS_INLINE uint32_t placed_site(constant_finder *finder, uint32_t method, int32_t line,
                                       int32_t bci)
{
    int32_t place = line > 0 ? line : -JFR_MAX(bci, 0);
    uint64_t key = (uint64_t)method << 32 | (uint32_t)place;
    uint32_t site = jfr_idmap_get(&finder->placed_sites, key);
    return JFR_LIKELY(site != JFR_ABSENT) ? site : add_placed_site(finder, key, method, place);
}

static frame_type frame_type_of_id(const constant_finder *finder, uint64_t id)
{
    static const char *const descriptions[] = {[FRAME_INTERPRETED] = "Interpreted",
                                               [FRAME_COMPILED] = "JIT compiled",
                                               [FRAME_INLINED] = "Inlined",
                                               [FRAME_NATIVE] = "Native",
                                               [FRAME_CPP] = "C++",
                                               [FRAME_KERNEL] = "Kernel",
                                               [FRAME_C1] = "C1 compiled"};
    const jfr_type *type = jfr_field_type(finder->frame_fields[FRAME_KIND]);
    jfr_string description = jfr_value_string(jfr_chunk_constant(finder->chunk, type, id));
    for (frame_type known = 0; known < FRAME_PLAIN; known++) {
        if (jfr_string_is(description, descriptions[known]))
            return known;
    }
    /* Every producer numbers them alike, so a chunk that lost the pool still has its types. */
    return type && !description.data && id < FRAME_PLAIN ? (frame_type)id : FRAME_PLAIN;
}

static void bind_stack_type(constant_finder *finder, const jfr_type *type)
{
    static const char *const names[] = {[FRAME_METHOD] = "method",
                                        [FRAME_KIND] = "type",
                                        [FRAME_LINE] = "lineNumber",
                                        [FRAME_BCI] = "bytecodeIndex"};
    finder->stack_type = type;
    finder->stack_pool = jfr_chunk_pool(finder->chunk, type);
    finder->stack_numbers =
        calloc(jfr_pool_count(finder->stack_pool) + 1, sizeof *finder->stack_numbers);
    has_memory(finder, finder->stack_numbers != NULL);
    finder->truncated = jfr_type_find_field(type, "truncated");
    finder->frames = jfr_type_find_field(type, "frames");
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        finder->frame_fields[column] =
            jfr_type_find_field(jfr_field_type(finder->frames), names[column]);
    for (uint64_t id = 0; id < SMALL_FRAME_TYPE_IDS; id++)
        finder->frame_types[id] = (uint8_t)frame_type_of_id(finder, id);
    const jfr_pool *methods =
        jfr_chunk_pool(finder->chunk, jfr_field_type(finder->frame_fields[FRAME_METHOD]));
    /* A chunk cut between its stacks and its methods has only nameless frames. */
    if (!methods)
        finder->stack_pool = NULL;
    has_memory(finder,
               jfr_idmap_reserve(&finder->method_sites, jfr_pool_count(methods)) &&
                   jfr_idmap_reserve(&finder->texts[TEXT_PLAIN], jfr_pool_count(methods) / 2));
}

/* Frames are stored leaf first, and kept root first. */
static void convert_frames(constant_finder *finder, int64_t *const *columns, size_t depth,
                           profile_frame *frames)
{
    const jfr_field *method_field = finder->frame_fields[FRAME_METHOD];
    const int64_t *methods = columns[FRAME_METHOD], *kinds = columns[FRAME_KIND];
    for (size_t at = 0; at < depth; at++) {
        uint64_t kind = (uint64_t)kinds[at];
        frames[depth - 1 - at] =
            frame_of(method_site(finder, method_field, (uint64_t)methods[at]),
                     JFR_LIKELY(kind < SMALL_FRAME_TYPE_IDS) ? finder->frame_types[kind]
                                                             : frame_type_of_id(finder, kind));
    }
    bool has_lines = finder->options->parts & PART_LINE,
         has_bcis = finder->options->parts & PART_BCI;
    for (size_t at = 0; at < depth && (has_lines || has_bcis); at++) {
        profile_frame *frame = &frames[depth - 1 - at];
        *frame = frame_of(placed_site(finder, frame_site(*frame),
                                      has_lines ? (int32_t)columns[FRAME_LINE][at] : 0,
                                      has_bcis ? (int32_t)columns[FRAME_BCI][at] : 0),
                          frame_type_of(*frame));
    }
}

/* Frames that are constants of their own, which no known producer writes, one by one. */
static bool read_frames_singly(const constant_finder *finder, jfr_value frames,
                               int64_t *const *columns)
{
    size_t at = 0;
    jfr_value frame;
    for (jfr_items items = jfr_value_items(frames); jfr_items_next(&items, &frame); at++) {
        for (size_t column = 0; column < FRAME_COLUMNS; column++) {
            const jfr_field *field = finder->frame_fields[column];
            columns[column][at] = jfr_field_is_constant(field)
                                      ? (int64_t)jfr_value_field_id(frame, field)
                                      : jfr_value_long(jfr_value_field(frame, field));
        }
    }
    return at == jfr_value_count(frames);
}

/* Room for a stack at the end of the frames, or NULL. */
static profile_frame *reserve_frames(constant_finder *finder, size_t depth)
{
    chunk_constants *found = finder->found;
    if (!has_memory(finder, jfr_vec_reserve(&found->frames, found->frames.count + depth)))
        return NULL;
    return found->frames.items + found->frames.count;
}

static uint32_t commit_stack(constant_finder *finder, size_t depth, bool truncated)
{
    finder->found->frames.count += depth;
    return APPEND(finder, stacks,
                  (local_stack){finder->found->frames.count - depth, (uint32_t)depth, truncated});
}

uint32_t find_named_stack(constant_finder *finder, const char *name)
{
    uint32_t known = jfr_idmap_get(&finder->named_stacks, (uintptr_t)name);
    profile_frame *frame = known == JFR_ABSENT ? reserve_frames(finder, 1) : NULL;
    if (!frame)
        return known == JFR_ABSENT ? 0 : known;
    *frame = frame_of(add_named_site(finder, name), FRAME_PLAIN);
    return remember(finder, &finder->named_stacks, (uintptr_t)name, commit_stack(finder, 1, false));
}

static const char no_stack[] = "[no stack]";

static uint32_t add_stack(constant_finder *finder, jfr_value trace)
{
    jfr_value stored = jfr_value_field(trace, finder->frames);
    size_t depth = stored.kind == JFR_KIND_ARRAY ? jfr_value_count(stored) : 0;
    if (depth == 0)
        return find_named_stack(finder, no_stack);
    if (depth > MAX_STACK_DEPTH) {
        jfr_error_set(&finder->failure, JFR_LIMIT, "%s: a stack has %zu frames; the limit is %d",
                      jfr_chunk_get_info(finder->chunk)->file, depth, MAX_STACK_DEPTH);
        return 0;
    }
    profile_frame *frames = reserve_frames(finder, depth + 1);
    if (!frames || !has_memory(finder, jfr_vec_reserve(&finder->columns, FRAME_COLUMNS * depth)))
        return 0;
    int64_t *columns[FRAME_COLUMNS];
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        columns[column] = finder->columns.items + column * depth;
    unsigned parts = finder->options->parts;
    size_t needed = parts & PART_BCI ? FRAME_COLUMNS : parts & PART_LINE ? FRAME_BCI : FRAME_LINE;
    if (!jfr_value_columns(stored, finder->frame_fields, needed, columns) &&
        !read_frames_singly(finder, stored, columns))
        return find_named_stack(finder, no_stack);

    bool truncated = jfr_value_long(jfr_value_field(trace, finder->truncated));
    bool is_marked = truncated && finder->options->mark_truncated;
    if (is_marked)
        frames[0] = frame_of(finder->truncated_site, FRAME_PLAIN);
    convert_frames(finder, columns, depth, frames + is_marked);
    return commit_stack(finder, depth + is_marked, truncated);
}

uint32_t want_stack(constant_finder *finder, const jfr_field *field, uint64_t id)
{
    if (field && !finder->stack_type)
        bind_stack_type(finder, jfr_field_type(field));
    size_t index = field && jfr_field_type(field) == finder->stack_type
                       ? jfr_pool_find(finder->stack_pool, id)
                       : JFR_NOT_FOUND;
    if (index == JFR_NOT_FOUND || finder->failure.status != JFR_OK)
        return JFR_ABSENT;
    finder->stack_numbers[index] = JFR_ABSENT;
    return (uint32_t)index;
}

void read_wanted_stacks(constant_finder *finder)
{
    size_t count = finder->stack_numbers ? jfr_pool_count(finder->stack_pool) : 0, stored_bytes = 0;
    for (size_t index = 0, size; index < count; index++) {
        if (finder->stack_numbers[index] && jfr_pool_entry_bytes(finder->stack_pool, index, &size))
            stored_bytes += size;
    }
    /* A frame takes about twice as many bytes in the file, so this is seldom outgrown. */
    reserve_frames(finder, stored_bytes / 2 / sizeof(profile_frame) + 1);
    for (size_t index = 0; index < count && finder->failure.status == JFR_OK; index++) {
        if (finder->stack_numbers[index])
            finder->stack_numbers[index] =
                add_stack(finder, jfr_pool_value(finder->stack_pool, index));
    }
}

uint32_t find_stack(constant_finder *finder, uint32_t ticket)
{
    if (finder->failure.status != JFR_OK)
        return 0;
    return ticket == JFR_ABSENT ? find_named_stack(finder, no_stack)
                                : finder->stack_numbers[ticket];
}

uint32_t find_stack_with_leaf(constant_finder *finder, uint32_t stack, const jfr_field *field,
                              uint64_t method_id)
{
    if (finder->failure.status != JFR_OK)
        return 0;
    local_stack callers = finder->found->stacks.items[stack];
    if (stack == jfr_idmap_get(&finder->named_stacks, (uintptr_t)no_stack))
        callers.depth = 0;
    profile_frame *frames = reserve_frames(finder, callers.depth + 1);
    if (!frames)
        return 0;
    memcpy(frames, finder->found->frames.items + callers.first_frame,
           callers.depth * sizeof *frames);
    frames[callers.depth] = frame_of(method_site(finder, field, method_id), FRAME_COMPILED);
    return commit_stack(finder, callers.depth + 1, callers.truncated);
}

uint32_t find_thread(constant_finder *finder, const jfr_field *field, uint64_t id)
{
    uint32_t known = field ? jfr_idmap_get(&finder->threads, id) : 0;
    if (known != JFR_ABSENT)
        return known;
    jfr_value stored = jfr_chunk_constant(finder->chunk, jfr_field_type(field), id);
    profile_thread thread = {
        .id = (uint32_t)id, /* As in jfrconv. Above these bits, shrinking counts renames. */
        .java_id = jfr_value_long(jfr_value_get(stored, "javaThreadId")),
        .os_id = jfr_value_long(jfr_value_get(stored, "osThreadId")),
        .name = text_of_value(finder, jfr_value_get(stored, "javaName"), TEXT_PLAIN)};
    if (thread.name == 0)
        thread.name = text_of_value(finder, jfr_value_get(stored, "osName"), TEXT_PLAIN);
    return remember(finder, &finder->threads, id, APPEND(finder, threads, thread));
}

constant_finder *finder_new(chunk_constants *found, const jfr_chunk *chunk,
                            const collect_request *request)
{
    constant_finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        return NULL;
    finder->found = found;
    finder->chunk = chunk;
    finder->options = request->options;
    if (!jfr_vec_push(&found->texts, (local_text){{"", 0}, TEXT_PLAIN}) ||
        !jfr_vec_push(&found->sites, (profile_site){0}) ||
        !jfr_vec_push(&found->stacks, (local_stack){0}) ||
        !jfr_vec_push(&found->threads, (profile_thread){0}) ||
        !jfr_idmap_reserve(&finder->method_sites, 1)) {
        finder_finish(finder, NULL);
        return NULL;
    }
    if (finder->options->mark_truncated)
        finder->truncated_site = add_named_site(finder, "[truncated]");
    return finder;
}

jfr_status finder_finish(constant_finder *finder, jfr_error *err)
{
    jfr_status status = jfr_error_copy(err, &finder->failure);
    free(finder->stack_numbers);
    jfr_idmap_free(&finder->threads);
    jfr_idmap_free(&finder->class_names);
    jfr_idmap_free(&finder->method_sites);
    jfr_idmap_free(&finder->class_sites);
    jfr_idmap_free(&finder->named_stacks);
    for (size_t role = 0; role < JFR_COUNT_OF(finder->texts); role++)
        jfr_idmap_free(&finder->texts[role]);
    jfr_idmap_free(&finder->placed_sites);
    jfr_vec_free(&finder->columns);
    free(finder);
    return status;
}

void chunk_constants_free(chunk_constants *constants)
{
    jfr_vec_free(&constants->texts);
    jfr_vec_free(&constants->sites);
    jfr_vec_free(&constants->frames);
    jfr_vec_free(&constants->stacks);
    jfr_vec_free(&constants->threads);
}
