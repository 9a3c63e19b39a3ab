#include "analysis/arrow/export.h"

#include "analysis/table/values.h"
#include "base/clamped.h"

#include <stdatomic.h>

enum {
    MAX_STACK_TEXT_BYTES = 16 << 20
};

/* Arrow lets a consumer keep a child after its parent, so each node of a tree holds a reference. */
typedef struct {
    atomic_size_t references;
    jfr_arena arena;
    batch_set batches;
    JFR_VEC(text_array *) texts; /* Those made here. */
    bool failed;
} shared_memory;

static void *allocate(shared_memory *memory, size_t count, size_t size)
{
    void *block = jfr_arena_zeroed(&memory->arena, count + 1, size);
    memory->failed |= !block;
    return block;
}

static void free_memory(shared_memory *memory)
{
    JFR_VEC_FOR_EACH (each, &memory->texts)
        text_array_free(*each);
    jfr_vec_free(&memory->texts);
    batch_set_free(&memory->batches);
    jfr_arena_free(&memory->arena);
    free(memory);
}

static void drop_reference(shared_memory *memory)
{
    if (--memory->references == 0)
        free_memory(memory);
}

/* ---- The schema ---- */

static arrow_field field_of(const table_column *wanted, const jfr_type *type)
{
    field_path path = column_find(wanted, type);
    batch_column column = {0};
    set_column_type(&column, wanted->form, path.count ? path.steps[path.count - 1] : NULL);
    bool repeats = path.count == 0 ||
                   (jfr_field_is_constant(path.steps[0]) && !jfr_field_is_array(path.steps[0]));
    if (column.type == COLUMN_STACK || (column.type == COLUMN_TEXT && repeats))
        column.type = COLUMN_DICTIONARY;
    return (arrow_field){wanted->header, column.type, column.unit_ns};
}

jfr_status arrow_layout_init(arrow_layout *layout, const jfr_type *type, const char *names,
                             jfr_error *err)
{
    *layout = (arrow_layout){0};
    column_set *columns = &layout->columns;
    if (names)
        JFR_TRY(columns_add_named(columns, type, names, err));
    else
        columns_add_defaults(columns, type, true);
    layout->fields = calloc(columns->list.count + 1, sizeof *layout->fields);
    if (columns->failed || !layout->fields)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < columns->list.count; at++) {
        const table_column *wanted = &columns->list.items[at];
        layout->fields[at] = field_of(wanted, type);
        if (wanted->form == FORM_STACK_ID)
            layout->fields[at].name = wanted->path;
    }
    return JFR_OK;
}

void arrow_layout_free(arrow_layout *layout)
{
    columns_free(&layout->columns);
    free(layout->fields);
}

static const char *format_of(const arrow_field *field)
{
    static const char *const formats[] = {
        [COLUMN_NULL] = "n",   [COLUMN_BOOLEAN] = "b",    [COLUMN_INT64] = "l",
        [COLUMN_UINT64] = "L", [COLUMN_DURATION] = "tDn", [COLUMN_FLOAT] = "f",
        [COLUMN_DOUBLE] = "g", [COLUMN_TEXT] = "u",       [COLUMN_DICTIONARY] = "i",
    };
    if (field->type != COLUMN_TIMESTAMP)
        return formats[field->type];
    return field->unit_ns == 1         ? "tsn:UTC"
           : field->unit_ns == 1000    ? "tsu:UTC"
           : field->unit_ns == 1000000 ? "tsm:UTC"
                                       : "tss:UTC";
}

static void release_schema(arrow_schema *schema)
{
    for (int64_t at = 0; at < schema->n_children; at++) {
        if (schema->children[at]->release)
            schema->children[at]->release(schema->children[at]);
    }
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    schema->release = NULL;
    drop_reference(schema->private_data);
}

static arrow_schema make_schema(shared_memory *memory, const char *format, const char *name)
{
    memory->references++;
    const char *copy = jfr_arena_copy(&memory->arena, name, strlen(name));
    memory->failed |= !copy;
    return (arrow_schema){format, copy, .flags = ARROW_NULLABLE, .release = release_schema,
                          .private_data = memory};
}

bool arrow_export_schema(arrow_schema *out, const arrow_layout *layout)
{
    size_t count = layout->columns.list.count;
    shared_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return false;
    arrow_schema root = make_schema(memory, "+s", "");
    root.flags = 0;
    root.n_children = (int64_t)count;
    root.children = allocate(memory, count, sizeof(arrow_schema *));
    arrow_schema *nodes = allocate(memory, 2 * count, sizeof *nodes);
    for (size_t at = 0; at < count && !memory->failed; at++) {
        const arrow_field *field = &layout->fields[at];
        arrow_schema *child = root.children[at] = nodes++;
        *child = make_schema(memory, format_of(field), field->name);
        if (field->type == COLUMN_DICTIONARY)
            *(child->dictionary = nodes++) = make_schema(memory, "u", "");
    }
    if (memory->failed) {
        free_memory(memory);
        return false;
    }
    *out = root;
    return true;
}

/* ---- Making a column fit its field ---- */

static text_array *new_texts(shared_memory *memory)
{
    text_array *texts = allocate(memory, 1, sizeof *texts);
    memory->failed = memory->failed || !jfr_vec_push(&memory->texts, texts);
    return memory->failed ? NULL : texts;
}

/* pandas refuses a dictionary that has a text twice, and two stacks can differ in what their text
 * leaves out. */
static int32_t add_distinct(shared_memory *memory, jfr_interner *seen, text_array *texts,
                            jfr_string text)
{
    uint32_t index = jfr_intern(seen, text.data, text.size);
    if (index >= text_array_count(texts))
        memory->failed |= index == JFR_ABSENT || !text_array_add(texts, text);
    return (int32_t)index;
}

static void make_dictionary(shared_memory *memory, batch_column *column, size_t row_count)
{
    const stack_array *stacks = &memory->batches.stacks;
    int32_t *indexes = allocate(memory, row_count, sizeof *indexes);
    int32_t *known = allocate(memory, stack_array_count(stacks), sizeof *known); /* Plus one. */
    text_array *texts = new_texts(memory);
    jfr_interner seen = {0};
    jfr_buffer text = {0};
    for (size_t row = 0; row < row_count && !memory->failed; row++) {
        if (column_is_null(column, row))
            continue;
        if (column->type == COLUMN_TEXT) {
            indexes[row] = add_distinct(memory, &seen, texts, column_text(column, row));
            continue;
        }
        size_t stack = column_index(column, row);
        if (!known[stack]) {
            text.size = 0;
            put_stack_text(&text, stacks, stack, MAX_STACK_TEXT_BYTES);
            known[stack] = add_distinct(memory, &seen, texts, jfr_buffer_string(&text)) + 1;
        }
        indexes[row] = known[stack] - 1;
    }
    memory->failed |= text.failed;
    jfr_interner_free(&seen);
    jfr_buffer_free(&text);
    column->values = indexes;
    column->texts = texts ? *texts : (text_array){0};
}

static void expand_dictionary(shared_memory *memory, batch_column *column, size_t row_count)
{
    text_array *texts = new_texts(memory);
    for (size_t row = 0; row < row_count && !memory->failed; row++)
        memory->failed = !text_array_add(
            texts, column_is_null(column, row) ? jfr_string_of("") : column_text(column, row));
    column->texts = texts ? *texts : (text_array){0};
}

static void make_null(shared_memory *memory, batch_column *column, size_t row_count)
{
    void *zeros = allocate(memory, row_count, sizeof(int64_t));
    *column = (batch_column){.validity = zeros, .values = zeros, .texts.offsets.items = zeros};
}

static bool is_integer(column_type type)
{
    return type == COLUMN_INT64 || type == COLUMN_UINT64;
}

/* The column is a copy, and what it then points to belongs to the memory. */
static bool fit_column(shared_memory *memory, batch_column *column, const arrow_field *field,
                       size_t row_count)
{
    if (field->type == COLUMN_DICTIONARY &&
        (column->type == COLUMN_STACK || column->type == COLUMN_TEXT)) {
        make_dictionary(memory, column, row_count);
    } else if (field->type == COLUMN_TEXT && column->type == COLUMN_DICTIONARY) {
        expand_dictionary(memory, column, row_count);
    } else if (field->type == COLUMN_TIMESTAMP && column->type == COLUMN_TIMESTAMP) {
        int64_t *times = column->values;
        for (size_t row = 0; column->unit_ns != field->unit_ns && row < row_count; row++)
            times[row] = multiply_clamped(times[row], column->unit_ns) / field->unit_ns;
    } else if (field->type != column->type &&
               !(is_integer(field->type) && is_integer(column->type))) {
        bool was_null = column->type == COLUMN_NULL;
        make_null(memory, column, row_count);
        return was_null;
    }
    return true;
}

/* ---- Arrays ---- */

static void release_array(arrow_array *array)
{
    for (int64_t at = 0; at < array->n_children; at++) {
        if (array->children[at]->release)
            array->children[at]->release(array->children[at]);
    }
    if (array->dictionary && array->dictionary->release)
        array->dictionary->release(array->dictionary);
    array->release = NULL;
    drop_reference(array->private_data);
}

typedef struct {
    arrow_array array;
    const void *buffers[3];
} array_node;

static arrow_array *make_array(shared_memory *memory, array_node *node, size_t length,
                               int buffer_count)
{
    memory->references++;
    node->array = (arrow_array){.length = (int64_t)length,
                                .n_buffers = buffer_count,
                                .buffers = node->buffers,
                                .release = release_array,
                                .private_data = memory};
    return &node->array;
}

/* A dictionary gets at least one text, for the index that a null has. */
static arrow_array *make_text_array(shared_memory *memory, array_node *node,
                                    const text_array *texts, size_t length)
{
    static const int32_t one_empty_text[2];
    node->buffers[1] = texts->offsets.count || length > 1 ? texts->offsets.items : one_empty_text;
    node->buffers[2] = jfr_buffer_string(&texts->bytes).data;
    return make_array(memory, node, length, 3);
}

static int64_t count_nulls(const batch_column *column, size_t row_count)
{
    size_t valid = 0;
    for (size_t at = 0; at < row_count / 8; at++)
        valid += (size_t)__builtin_popcount(column->validity[at]);
    for (size_t row = row_count / 8 * 8; row < row_count; row++)
        valid += !column_is_null(column, row);
    return (int64_t)(row_count - valid);
}

static arrow_array *export_column(shared_memory *memory, array_node nodes[2],
                                  const batch_column *column, column_type type, size_t row_count)
{
    arrow_array *array = type == COLUMN_TEXT
                             ? make_text_array(memory, nodes, &column->texts, row_count)
                             : make_array(memory, nodes, row_count, type == COLUMN_NULL ? 0 : 2);
    array->null_count = type == COLUMN_NULL ? array->length : count_nulls(column, row_count);
    nodes->buffers[0] = array->null_count ? column->validity : NULL;
    if (type != COLUMN_TEXT)
        nodes->buffers[1] = column->values;
    if (type == COLUMN_DICTIONARY)
        array->dictionary = make_text_array(memory, nodes + 1, &column->texts,
                                            JFR_MAX(text_array_count(&column->texts), 1));
    return array;
}

bool arrow_export_batch(arrow_array *out, const arrow_layout *layout, batch_set batches,
                        const char **misfit)
{
    shared_memory *memory = calloc(1, sizeof *memory);
    if (!memory) {
        batch_set_free(&batches);
        return false;
    }
    memory->batches = batches;
    const record_batch *rows = batches.list.items[0];
    array_node *nodes = allocate(memory, 2 * rows->column_count + 1, sizeof *nodes);
    arrow_array **children = allocate(memory, rows->column_count, sizeof(arrow_array *));
    for (size_t at = 0; at < rows->column_count && !memory->failed; at++) {
        const arrow_field *field = &layout->fields[at];
        batch_column column = rows->columns[at];
        if (!fit_column(memory, &column, field, rows->row_count))
            *misfit = field->name;
        if (!memory->failed)
            children[at] =
                export_column(memory, nodes + 1 + 2 * at, &column, field->type, rows->row_count);
    }
    if (memory->failed) {
        free_memory(memory);
        return false;
    }
    *out = *make_array(memory, nodes, rows->row_count, 1);
    out->n_children = (int64_t)rows->column_count;
    out->children = children;
    return true;
}
