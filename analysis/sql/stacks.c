#include "analysis/sql/stacks.h"

#include "analysis/sql/functions.h"
#include "dataset/java_names.h"

typedef struct {
    const profile *model;
    profile_stack frames;
    bool has_parameters; /* After the name of each Java method. Only the stacks of events do. */
} stored_stack;

static profile_location method_location(stack_store *store, const stack_array *stacks,
                                        size_t method)
{
    jfr_string name = text_array_at(&stacks->method_names, method);
    size_t class_size = (size_t)stacks->class_sizes.items[method];
    size_t start = class_size ? class_size + 1 : 0;
    store->scratch.size = 0;
    jfr_buffer_put(&store->scratch, name.data + start, name.size - start);
    jfr_buffer_put_string(&store->scratch, text_array_at(&stacks->parameters, method));
    store->of_events->failed |= store->scratch.failed;
    return (profile_location){
        .class_name = profile_add_string(store->of_events, (jfr_string){name.data, class_size}),
        .method_name = profile_add_string(store->of_events, jfr_buffer_string(&store->scratch)),
    };
}

uint32_t *stack_store_add(stack_store *store, const stack_array *stacks)
{
    size_t count = stack_array_count(stacks), method_count = stacks->class_sizes.count;
    if (!store->of_events && !(store->of_events = profile_new()))
        return NULL;
    profile *model = store->of_events;
    uint32_t *numbers = calloc(count + 1, sizeof *numbers);
    profile_location *methods = calloc(method_count + 1, sizeof *methods);
    JFR_VEC(profile_frame) frames = {0};
    model->failed |= !numbers || !methods;
    for (size_t at = 0; at < method_count && !model->failed; at++)
        methods[at] = method_location(store, stacks, at);
    for (size_t index = 0; index < count && !model->failed; index++) {
        frames.count = 0;
        for (int32_t at = stacks->offsets.items[index + 1]; at-- > stacks->offsets.items[index];) {
            profile_location location = methods[stacks->methods.items[at]];
            location.line = stacks->lines.items[at];
            profile_frame frame =
                frame_of(profile_add_location(model, location), stacks->types.items[at]);
            model->failed |= !jfr_vec_push(&frames, frame);
        }
        if (frames.count > 0)
            numbers[index] = profile_add_stack(model, frames.items, frames.count);
    }
    jfr_vec_free(&frames);
    free(methods);
    if (!model->failed)
        return numbers;
    free(numbers);
    return NULL;
}

static size_t id_count(const stack_store *store)
{
    return (size_t)stack_id_of_event(store,
                                     store->of_events ? profile_stack_count(store->of_events) : 0);
}

/* NULL for an unknown id. */
static const profile *model_of(const stack_store *store, int64_t id, uint32_t *number)
{
    int64_t first_of_events = stack_id_of_event(store, 0);
    if (id <= 0 || id == first_of_events || (size_t)id >= id_count(store))
        return NULL;
    *number = (uint32_t)(id < first_of_events ? id : id - first_of_events);
    return id < first_of_events ? store->of_samples : store->of_events;
}

/* Empty for an unknown id. Valid until the next call. A lack of memory fails `result`. */
static stored_stack find_stack(stack_store *store, int64_t id, jfr_buffer *result)
{
    uint32_t number;
    const profile *model = model_of(store, id, &number);
    if (!model)
        return (stored_stack){0};
    if (id != store->copied_id)
        store->copied = profile_stack_at(model, number, &store->copied_frames);
    store->copied_id = id;
    result->failed |= store->copied_frames.failed;
    return (stored_stack){model, store->copied, model == store->of_events};
}

/* The same with only its top frame, which takes no copy. */
static stored_stack find_top(const stack_store *store, int64_t id)
{
    uint32_t number;
    const profile *model = model_of(store, id, &number);
    if (!model)
        return (stored_stack){0};
    const stack_segment *last = last_segment_of(&model->stacks, number);
    return (stored_stack){
        model, {last->frames + segment_length(last) - 1, 1, 0}, model == store->of_events};
}

/* Depth 0 is the top. */
static profile_frame frame_at(stored_stack stack, size_t depth)
{
    return stack.frames.frames[stack.frames.depth - 1 - depth];
}

static const profile_location *location_at(stored_stack stack, size_t depth)
{
    return profile_location_at(stack.model, frame_location(frame_at(stack, depth)));
}

static void put_frame_class(jfr_buffer *out, const profile *model, const profile_location *location)
{
    put_class_name(out, profile_string_at(model, location->class_name), (name_style){.dot = true});
}

static void put_frame_name(jfr_buffer *out, stored_stack stack, size_t depth, bool with_parameters)
{
    const profile_location *location = location_at(stack, depth);
    jfr_string name = profile_string_at(stack.model, location->method_name);
    if (location->class_name) {
        put_frame_class(out, stack.model, location);
        jfr_buffer_put_u8(out, '.');
        const char *parameters =
            stack.has_parameters && !with_parameters ? memrchr(name.data, '(', name.size) : NULL;
        name.size = parameters ? (size_t)(parameters - name.data) : name.size;
    }
    jfr_buffer_put_string(out, name);
}

static sql_value text_at(stored_stack stack, size_t depth, bool with_parameters,
                         jfr_buffer *scratch)
{
    if (depth >= stack.frames.depth)
        return (sql_value){0};
    scratch->size = 0;
    put_frame_name(scratch, stack, depth, with_parameters);
    return sql_text(jfr_buffer_string(scratch));
}

static sql_value name_at(stored_stack stack, size_t depth, jfr_buffer *scratch)
{
    return text_at(stack, depth, false, scratch);
}

static sql_value line_at(stored_stack stack, size_t depth)
{
    int32_t line = depth < stack.frames.depth ? location_at(stack, depth)->line : 0;
    return line > 0 ? sql_integer(line) : (sql_value){0};
}

sql_value stack_frame_at(stack_store *store, int64_t id, int64_t depth, jfr_buffer *scratch)
{
    stored_stack stack = depth == 0 ? find_top(store, id) : find_stack(store, id, scratch);
    return name_at(stack, (size_t)(depth < 0 ? depth + stack.frames.depth : depth), scratch);
}

sql_value stack_text(stack_store *store, int64_t id, int64_t max_depth, jfr_buffer *scratch)
{
    stored_stack stack = find_stack(store, id, scratch);
    if (stack.frames.depth == 0 || max_depth <= 0)
        return (sql_value){0};
    for (size_t depth = (size_t)JFR_MIN(max_depth, stack.frames.depth); depth-- > 0;) {
        size_t start = scratch->size;
        put_frame_name(scratch, stack, depth, false);
        end_stack_frame(scratch, start, location_at(stack, depth)->line, depth == 0);
    }
    return sql_text(jfr_buffer_string(scratch));
}

enum {
    FRAMES_STACK_ID,
    FRAMES_DEPTH,
    FRAMES_METHOD,
    FRAMES_CLASS,
    FRAMES_LINE,
    FRAMES_TYPE,
};

static const sql_column frames_columns[] = {
    [FRAMES_STACK_ID] = {"stackId", SQL_INTEGER, false},
    [FRAMES_DEPTH] = {"depth", SQL_INTEGER, false},
    [FRAMES_METHOD] = {"method", SQL_TEXT, false},
    [FRAMES_CLASS] = {"class", SQL_TEXT, false},
    [FRAMES_LINE] = {"line", SQL_INTEGER, false},
    [FRAMES_TYPE] = {"type", SQL_TEXT, false},
};

static sql_value frames_value(sql_table *table, size_t row, size_t column, jfr_buffer *scratch)
{
    static const char *const type_names[] = {[FRAME_INTERPRETED] = "interpreted",
                                             [FRAME_COMPILED] = "compiled",
                                             [FRAME_INLINED] = "inlined",
                                             [FRAME_NATIVE] = "native",
                                             [FRAME_CPP] = "c++",
                                             [FRAME_KERNEL] = "kernel",
                                             [FRAME_C1] = "c1",
                                             [FRAME_PLAIN] = NULL};
    stack_store *store = (stack_store *)table;
    size_t id = store->latest_id =
        find_range(store->first_rows.items, store->first_rows.count, store->latest_id, row);
    size_t depth = row - store->first_rows.items[id];
    stored_stack stack = find_stack(store, (int64_t)id, scratch);
    if (depth >= stack.frames.depth)
        return (sql_value){0};
    switch (column) {
    case FRAMES_STACK_ID:
        return sql_integer((int64_t)id);
    case FRAMES_DEPTH:
        return sql_integer((int64_t)depth);
    case FRAMES_METHOD:
        return name_at(stack, depth, scratch);
    case FRAMES_CLASS:
        put_frame_class(scratch, stack.model, location_at(stack, depth));
        return scratch->size ? sql_text(jfr_buffer_string(scratch)) : (sql_value){0};
    case FRAMES_LINE:
        return line_at(stack, depth);
    default:
        return sql_text(jfr_string_of(type_names[frame_type_of(frame_at(stack, depth))]));
    }
}

static void find_frames(sql_table *table, int64_t id, size_t *first, size_t *end)
{
    stack_store *store = (stack_store *)table;
    *first = *end = 0;
    if (id < 0 || (size_t)id >= id_count(store))
        return;
    store->latest_id = (size_t)id;
    *first = store->first_rows.items[id];
    *end = store->first_rows.items[id + 1];
}

size_t stack_store_bytes(const stack_store *store)
{
    const profile *model = store->of_events;
    return model ? stack_tree_bytes(&model->stacks) + model->locations.copies.total_bytes +
                       model->strings.copies.total_bytes
                 : 0;
}

bool stack_store_make_frames(stack_store *store, bool has_rows)
{
    size_t row_count = 0;
    for (size_t id = 0; has_rows && id <= id_count(store); id++) {
        if (!jfr_vec_push(&store->first_rows, row_count))
            return false;
        uint32_t number;
        const profile *model = model_of(store, (int64_t)id, &number);
        row_count += model ? profile_stack_depth(model, number) : 0;
    }
    store->frames = (sql_table){frames_columns, JFR_COUNT_OF(frames_columns), row_count,
                                frames_value, find_frames};
    return true;
}

/* The stack's depth if there is none. */
static size_t application_depth(stack_store *store, stored_stack stack)
{
    enum {
        UNKNOWN,
        APPLICATION,
        OTHER
    };
    if (stack.frames.depth == 0)
        return 0;
    uint8_t **origins = &store->origins[stack.model == store->of_events];
    if (!*origins && !(*origins = calloc(jfr_interner_count(&stack.model->locations), 1))) {
        store->scratch.failed = true;
        return stack.frames.depth;
    }
    size_t depth = 0;
    for (; depth < stack.frames.depth; depth++) {
        uint8_t *origin = *origins + frame_location(frame_at(stack, depth));
        if (*origin == UNKNOWN) {
            jfr_string name = profile_string_at(stack.model, location_at(stack, depth)->class_name);
            *origin = name.size > 0 && !is_runtime_class(name) ? APPLICATION : OTHER;
        }
        if (*origin == APPLICATION)
            break;
    }
    return depth;
}

/* The first depth from `from` on whose frame matches, or does not. */
static size_t find_frame(stored_stack stack, size_t from, sqlite3_value *glob, bool matches,
                         jfr_buffer *scratch)
{
    const char *pattern = (const char *)sqlite3_value_text(glob);
    for (; pattern && from < stack.frames.depth; from++) {
        name_at(stack, from, scratch);
        if ((sqlite3_strglob(pattern, jfr_buffer_text(scratch)) == 0) == matches)
            return from;
    }
    return stack.frames.depth;
}

typedef struct {
    stack_store *store;
    jfr_buffer *scratch;
    stored_stack stack;
} stack_call;

static stack_store *store_of_call(sqlite3_context *context)
{
    stack_store *store = sqlite3_user_data(context);
    store->scratch.size = 0;
    return store;
}

static stack_call begin_call(sqlite3_context *context, sqlite3_value *id)
{
    stack_store *store = store_of_call(context);
    return (stack_call){store, &store->scratch,
                        find_stack(store, sqlite3_value_int64(id), &store->scratch)};
}

static void call_frame_at(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    stack_store *store = store_of_call(context);
    int64_t id = sqlite3_value_int64(arguments[0]);
    int64_t depth = count > 1 ? sqlite3_value_int64(arguments[1]) : 0;
    sql_set_result(context, stack_frame_at(store, id, depth, &store->scratch), &store->scratch);
}

static void call_app_frame(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    stack_call call = begin_call(context, arguments[0]);
    sql_set_result(context,
                   name_at(call.stack, application_depth(call.store, call.stack), call.scratch),
                   call.scratch);
}

static void call_app_method(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    stack_call call = begin_call(context, arguments[0]);
    sql_set_result(
        context, text_at(call.stack, application_depth(call.store, call.stack), true, call.scratch),
        call.scratch);
}

static void call_app_line(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    stack_call call = begin_call(context, arguments[0]);
    sql_set_result(context, line_at(call.stack, application_depth(call.store, call.stack)),
                   call.scratch);
}

static void call_stack_has(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    stack_call call = begin_call(context, arguments[0]);
    size_t depth = find_frame(call.stack, 0, arguments[1], true, call.scratch);
    sql_set_result(context, sql_integer(depth < call.stack.frames.depth), call.scratch);
}

static void give_caller(sqlite3_context *context, sqlite3_value **arguments, bool with_parameters)
{
    stack_call call = begin_call(context, arguments[0]);
    size_t depth = find_frame(call.stack, 0, arguments[1], true, call.scratch);
    depth = find_frame(call.stack, depth, arguments[1], false, call.scratch);
    sql_set_result(context, text_at(call.stack, depth, with_parameters, call.scratch),
                   call.scratch);
}

static void call_caller_of(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    give_caller(context, arguments, false);
}

static void call_caller_method(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    give_caller(context, arguments, true);
}

/* A line for each of the top frames, the outermost first. */
static void call_stack_methods(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    stack_call call = begin_call(context, arguments[0]);
    int64_t wanted = sqlite3_value_int64(arguments[1]);
    if (wanted <= 0 || !call.stack.frames.frames)
        return;
    for (size_t depth = JFR_MIN((size_t)wanted, call.stack.frames.depth); depth-- > 0;) {
        put_frame_name(call.scratch, call.stack, depth, true);
        jfr_buffer_put_text(call.scratch, depth > 0 ? "\n" : "");
    }
    if (call.scratch->size > 0)
        sql_set_result(context, sql_text(jfr_buffer_string(call.scratch)), call.scratch);
}

static void call_stack_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    stack_store *store = store_of_call(context);
    int64_t id = sqlite3_value_int64(arguments[0]);
    int64_t max_depth = count > 1 ? sqlite3_value_int64(arguments[1]) : INT64_MAX;
    sql_set_result(context, stack_text(store, id, max_depth, &store->scratch), &store->scratch);
}

int sql_add_stack_functions(sqlite3 *db, stack_store *store)
{
    static const sql_function functions[] = {
        {"app_method", 1, call_app_method},       {"caller_method", 2, call_caller_method},
        {"stack_methods", 2, call_stack_methods}, {"top_frame", 1, call_frame_at},
        {"frame_at", 2, call_frame_at},           {"app_frame", 1, call_app_frame},
        {"app_line", 1, call_app_line},           {"stack_has", 2, call_stack_has},
        {"caller_of", 2, call_caller_of},         {"stack_text", 1, call_stack_text},
        {"stack_text", 2, call_stack_text},
    };
    return sql_add_function_list(db, functions, JFR_COUNT_OF(functions), store);
}

void stack_store_free(stack_store *store)
{
    profile_free(store->of_events);
    jfr_vec_free(&store->first_rows);
    free(store->origins[0]);
    free(store->origins[1]);
    jfr_buffer_free(&store->scratch);
    jfr_buffer_free(&store->copied_frames);
}
