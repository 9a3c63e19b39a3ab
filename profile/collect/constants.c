#include "profile/collect/constants.h"

enum {
    MAX_NAME_BYTES = 1 << 16, /* The class file format's own limit. */
    /* Naming a method takes about as long as decoding this many bytes of frames. */
    STACK_BYTES_PER_METHOD = 512,
};

struct constant_finder {
    chunk_constants *found;
    const jfr_chunk *chunk;
    const collect_options *options;
    jfr_error failure;

    /* By a constant's id, or for what is found by value, by its address. */
    jfr_idmap threads, class_names, leaf_locations, texts[TEXT_OBJECT_CLASS + 1], named_stacks;
    jfr_idmap class_locations;  /* By the text of the name. */
    jfr_idmap object_locations; /* By id, for the first type and path that are asked for. */
    const jfr_type *object_type;
    const char *object_path;
    jfr_idmap placed_locations; /* By a method's location and a place in it. */
    profile_frame truncated_root;

    const jfr_type *method_type;
    const jfr_field *method_class, *method_name, *method_descriptor;

    stack_pool pool;         /* Bound to the first type of stack trace that is asked for. */
    uint32_t *stack_numbers; /* By index in the pool; 0 if not wanted. */
    uint32_t first_method_location;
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
    text = jfr_string_cut(text, MAX_NAME_BYTES);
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

uint32_t find_named_location(constant_finder *finder, jfr_string name)
{
    profile_location location = {.method_name = find_text(finder, name)};
    return APPEND(finder, locations, location);
}

static uint32_t class_location(constant_finder *finder, jfr_value name)
{
    uint32_t text = text_of_value(finder, name, TEXT_OBJECT_CLASS);
    uint32_t known = text ? jfr_idmap_get(&finder->class_locations, text) : 0;
    if (known != JFR_ABSENT)
        return known;
    return remember(finder, &finder->class_locations, text,
                    APPEND(finder, locations, (profile_location){.method_name = text}));
}

uint32_t find_class_location(constant_finder *finder, const jfr_field *field, uint64_t id,
                             const char *path)
{
    const jfr_type *type = jfr_field_type(field);
    if (!finder->object_type) {
        finder->object_type = type;
        finder->object_path = path;
    }
    bool is_usual = type == finder->object_type && path == finder->object_path;
    uint32_t location = is_usual ? jfr_idmap_get(&finder->object_locations, id) : JFR_ABSENT;
    if (location != JFR_ABSENT)
        return location;
    location =
        class_location(finder, jfr_value_get(jfr_chunk_constant(finder->chunk, type, id), path));
    return is_usual ? remember(finder, &finder->object_locations, id, location) : location;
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

static profile_location location_of_method(constant_finder *finder, const jfr_field *field,
                                           jfr_value method)
{
    const jfr_type *type = jfr_field_type(field);
    if (type != finder->method_type) {
        finder->method_type = type;
        finder->method_class = jfr_type_find_field(type, "type");
        finder->method_name = jfr_type_find_field(type, "name");
        finder->method_descriptor = jfr_type_find_field(type, "descriptor");
    }
    profile_location location = {
        .method_name =
            text_of_value(finder, jfr_value_field(method, finder->method_name), TEXT_PLAIN)};
    if (location.method_name == 0)
        location.method_name = find_text(finder, jfr_string_of("unknown"));
    if (!is_native_descriptor(jfr_value_field(method, finder->method_descriptor)))
        location.class_name = class_name_of(finder, method);
    return location;
}

static void name_methods(constant_finder *finder, bool only_used)
{
    const stack_pool *pool = &finder->pool;
    for (size_t index = 0; index <= jfr_pool_count(pool->methods); index++) {
        if (only_used && !pool->method_is_used[index])
            continue;
        finder->found->locations.items[finder->first_method_location + index] = location_of_method(
            finder, pool->layout.frame_fields[FRAME_METHOD], jfr_pool_value(pool->methods, index));
    }
}

static void name_all_methods(void *finder)
{
    name_methods(finder, false);
}

static __attribute__((noinline)) uint32_t add_placed_location(constant_finder *finder, uint64_t key,
                                                              uint32_t method, int32_t place)
{
    profile_location location = finder->found->locations.items[method];
    location.line = JFR_MAX(place, 0);
    location.bci = JFR_MAX(-place, 0);
    return remember(finder, &finder->placed_locations, key, APPEND(finder, locations, location));
}

static void place_frames(constant_finder *finder, local_stack *stack)
{
    for (uint32_t at = 0; stack->places && at < stack->depth - stack->shared; at++) {
        uint32_t method = frame_location(stack->frames[at]);
        uint64_t key = (uint64_t)method << 32 | (uint32_t)stack->places[at];
        uint32_t location = jfr_idmap_get(&finder->placed_locations, key);
        if (JFR_UNLIKELY(location == JFR_ABSENT))
            location = add_placed_location(finder, key, method, stack->places[at]);
        stack->frames[at] = frame_of(location, frame_type_of(stack->frames[at]));
    }
    stack->places = NULL;
}

/* The callers' frames and one more. Stack 0 has none. */
static uint32_t add_stack_with_leaf(constant_finder *finder, uint32_t callers, profile_frame leaf)
{
    profile_frame *frames = (void *)jfr_arena_copy(&finder->found->frames, &leaf, sizeof leaf);
    if (!has_memory(finder, frames != NULL))
        return 0;
    local_stack base = finder->found->stacks.items[callers];
    return APPEND(finder, stacks,
                  (local_stack){frames, NULL, base.depth + 1,
                                base.shared < base.depth ? callers : base.base, base.depth,
                                base.truncated});
}

uint32_t find_named_stack(constant_finder *finder, const char *name)
{
    uint32_t known = jfr_idmap_get(&finder->named_stacks, (uintptr_t)name);
    if (known != JFR_ABSENT)
        return known;
    profile_frame frame = frame_of(find_named_location(finder, jfr_string_of(name)), FRAME_PLAIN);
    return remember(finder, &finder->named_stacks, (uintptr_t)name,
                    add_stack_with_leaf(finder, 0, frame));
}

uint32_t request_stack(constant_finder *finder, const jfr_field *field, uint64_t id)
{
    stack_pool *pool = &finder->pool;
    if (field && !pool->layout.type) {
        has_memory(finder,
                   stack_pool_bind(pool, finder->chunk, jfr_field_type(field), finder->options) &&
                       (finder->stack_numbers =
                            calloc(jfr_pool_count(pool->traces) + 1, sizeof(uint32_t))));
    }
    size_t index = field && jfr_field_type(field) == pool->layout.type
                       ? jfr_pool_find(pool->traces, id)
                       : JFR_NOT_FOUND;
    if (index == JFR_NOT_FOUND || finder->failure.status != JFR_OK)
        return JFR_ABSENT;
    finder->stack_numbers[index] = JFR_ABSENT;
    return (uint32_t)index;
}

/* Numbers the wanted stacks, and lists them for the order. */
static void list_wanted(constant_finder *finder, uint32_t *wanted, decode_request *order)
{
    for (uint32_t index = 0; index < jfr_pool_count(finder->pool.traces); index++) {
        if (finder->stack_numbers[index] == 0)
            continue;
        size_t size;
        jfr_pool_entry_bytes(finder->pool.traces, index, &size);
        order->stored_bytes += size;
        finder->stack_numbers[index] = (uint32_t)(finder->found->stacks.count + order->count);
        wanted[order->count++] = index;
    }
}

/* Makes room for the stacks and for a location for each method. */
static bool prepare_order(constant_finder *finder, decode_request *order, size_t method_count)
{
    chunk_constants *found = finder->found;
    size_t location_count = found->locations.count + method_count + 1;
    if (location_count > UINT32_MAX >> FRAME_TYPE_BITS ||
        !jfr_vec_reserve(&found->locations, location_count) ||
        !jfr_vec_reserve(&found->stacks, found->stacks.count + order->count))
        return false;
    order->first_method_location = finder->first_method_location = (uint32_t)found->locations.count;
    memset(found->locations.items + found->locations.count, 0,
           (method_count + 1) * sizeof(profile_location));
    found->locations.count = location_count;
    order->first_number = (uint32_t)found->stacks.count;
    order->stacks = found->stacks.items + found->stacks.count;
    return true;
}

static void finish_stacks(constant_finder *finder, const decode_request *order)
{
    for (local_stack *stack = order->stacks; stack < order->stacks + order->count; stack++) {
        if (stack->frames) {
            place_frames(finder, stack);
        } else if (stack->depth > 0) {
            jfr_error_set(&finder->failure, JFR_LIMIT, "%s: a stack has %u frames; the limit is %d",
                          jfr_chunk_get_info(finder->chunk)->file, stack->depth, MAX_STACK_DEPTH);
            return;
        }
    }
    finder->found->stacks.count += order->count;
}

void decode_requested_stacks(constant_finder *finder, unsigned jobs)
{
    stack_pool *pool = &finder->pool;
    if (!pool->traces || finder->failure.status != JFR_OK)
        return;
    uint32_t *wanted = malloc(jfr_pool_count(pool->traces) * sizeof *wanted);
    decode_request order = {.wanted = wanted,
                            .memory = &finder->found->frames,
                            .truncated_root = finder->truncated_root,
                            .context = finder};
    size_t method_count = jfr_pool_count(pool->methods);
    if (wanted)
        list_wanted(finder, wanted, &order);
    /* Where the methods are few it pays to name them all, since that need not wait. */
    if (order.stored_bytes / STACK_BYTES_PER_METHOD > method_count)
        order.side_task = name_all_methods;
    if (has_memory(finder, wanted && prepare_order(finder, &order, method_count)) &&
        has_memory(finder, stack_pool_decode(pool, &order, jobs))) {
        if (!order.side_task)
            name_methods(finder, true);
        finish_stacks(finder, &order);
    }
    free(wanted);
}

static const char no_stack[] = "[no stack]";

uint32_t find_stack(constant_finder *finder, uint32_t pool_index)
{
    if (finder->failure.status != JFR_OK)
        return 0;
    uint32_t stack = pool_index == JFR_ABSENT ? 0 : finder->stack_numbers[pool_index];
    return finder->found->stacks.items[stack].frames ? stack : find_named_stack(finder, no_stack);
}

uint32_t find_stack_with_leaf(constant_finder *finder, uint32_t stack, const jfr_field *field,
                              uint64_t method_id)
{
    if (finder->failure.status != JFR_OK)
        return 0;
    uint32_t location = jfr_idmap_get(&finder->leaf_locations, method_id);
    if (location == JFR_ABSENT) {
        jfr_value method = jfr_chunk_constant(finder->chunk, jfr_field_type(field), method_id);
        location = remember(finder, &finder->leaf_locations, method_id,
                            APPEND(finder, locations, location_of_method(finder, field, method)));
    }
    bool has_callers = stack != jfr_idmap_get(&finder->named_stacks, (uintptr_t)no_stack);
    return add_stack_with_leaf(finder, has_callers ? stack : 0, frame_of(location, FRAME_COMPILED));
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
    /* Each further name of a thread needs another constant, and our agent numbers those freely. */
    if (thread.os_id > 0 && producer_of(jfr_chunk_schema(finder->chunk)) == PRODUCER_JFRKIT)
        thread.id = thread.os_id;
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
        !jfr_vec_push(&found->locations, (profile_location){0}) ||
        !jfr_vec_push(&found->stacks, (local_stack){0}) ||
        !jfr_vec_push(&found->threads, (profile_thread){0})) {
        finder_finish(finder, NULL);
        return NULL;
    }
    if (finder->options->mark_truncated)
        finder->truncated_root =
            frame_of(find_named_location(finder, jfr_string_of("[truncated]")), FRAME_PLAIN);
    return finder;
}

jfr_status finder_finish(constant_finder *finder, jfr_error *err)
{
    jfr_status status = jfr_error_copy(err, &finder->failure);
    free(finder->stack_numbers);
    jfr_idmap_free(&finder->threads);
    jfr_idmap_free(&finder->class_names);
    jfr_idmap_free(&finder->leaf_locations);
    jfr_idmap_free(&finder->object_locations);
    jfr_idmap_free(&finder->class_locations);
    jfr_idmap_free(&finder->named_stacks);
    for (size_t role = 0; role < JFR_COUNT_OF(finder->texts); role++)
        jfr_idmap_free(&finder->texts[role]);
    jfr_idmap_free(&finder->placed_locations);
    stack_pool_free(&finder->pool);
    free(finder);
    return status;
}

void chunk_constants_free(chunk_constants *constants)
{
    jfr_vec_free(&constants->texts);
    jfr_vec_free(&constants->locations);
    jfr_arena_free(&constants->frames);
    jfr_vec_free(&constants->stacks);
    jfr_vec_free(&constants->threads);
}
