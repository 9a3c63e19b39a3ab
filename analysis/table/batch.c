#include "analysis/table/batch.h"

enum {
    FIRST_ROW_CAPACITY = 16
};

bool text_array_add(text_array *texts, jfr_string text)
{
    if (text.size > INT32_MAX - texts->bytes.size ||
        (texts->offsets.count == 0 && !jfr_vec_push(&texts->offsets, 0)))
        return false;
    jfr_buffer_put_string(&texts->bytes, text);
    return !texts->bytes.failed && jfr_vec_push(&texts->offsets, (int32_t)texts->bytes.size);
}

void text_array_clear(text_array *texts)
{
    texts->offsets.count = texts->bytes.size = 0;
}

void text_array_free(text_array *texts)
{
    jfr_vec_free(&texts->offsets);
    jfr_buffer_free(&texts->bytes);
}

static size_t text_array_bytes(const text_array *texts)
{
    return texts->offsets.count * sizeof(int32_t) + texts->bytes.size;
}

void end_stack_frame(jfr_buffer *out, size_t start, int32_t line, bool is_last)
{
    for (uint8_t *at;
         start < out->size && (at = memchr(out->data + start, ';', out->size - start));) {
        *at = '|';
        start = (size_t)(at - out->data);
    }
    if (line > 0) {
        jfr_buffer_put_u8(out, ':');
        jfr_buffer_put_signed(out, line);
    }
    if (!is_last)
        jfr_buffer_put_u8(out, ';');
}

void put_stack_text(jfr_buffer *out, const stack_array *stacks, size_t index, size_t max_size)
{
    int32_t leaf = stacks->offsets.items[index];
    for (int32_t at = stacks->offsets.items[index + 1]; at-- > leaf && out->size <= max_size;) {
        size_t start = out->size;
        jfr_buffer_put_string(
            out, text_array_at(&stacks->method_names, (size_t)stacks->methods.items[at]));
        end_stack_frame(out, start, stacks->lines.items[at], at == leaf);
    }
}

size_t stack_array_bytes(const stack_array *stacks)
{
    return stack_array_count(stacks) * (sizeof(int32_t) + 1) +
           stacks->methods.count * (2 * sizeof(int32_t) + 1) +
           text_array_bytes(&stacks->method_names) + text_array_bytes(&stacks->parameters);
}

void stack_array_free(stack_array *stacks)
{
    jfr_vec_free(&stacks->offsets);
    jfr_vec_free(&stacks->truncated);
    jfr_vec_free(&stacks->methods);
    jfr_vec_free(&stacks->lines);
    jfr_vec_free(&stacks->types);
    text_array_free(&stacks->method_names);
    text_array_free(&stacks->parameters);
    jfr_vec_free(&stacks->class_sizes);
}

record_batch *record_batch_new(size_t column_count)
{
    record_batch *rows = calloc(1, sizeof *rows + column_count * sizeof *rows->columns);
    if (rows)
        rows->column_count = column_count;
    return rows;
}

void record_batch_free(record_batch *rows)
{
    for (size_t at = 0; rows && at < rows->column_count; at++) {
        free(rows->columns[at].validity);
        free(rows->columns[at].values);
        text_array_free(&rows->columns[at].texts);
    }
    free(rows);
}

static size_t value_bits(column_type type)
{
    switch (type) {
    case COLUMN_NULL:
    case COLUMN_TEXT:
        return 0;
    case COLUMN_BOOLEAN:
        return 1;
    case COLUMN_FLOAT:
    case COLUMN_DICTIONARY:
    case COLUMN_STACK:
        return 32;
    default:
        return 64;
    }
}

static bool grow_rows(record_batch *rows)
{
    size_t capacity = JFR_MAX(2 * rows->row_capacity, FIRST_ROW_CAPACITY);
    for (batch_column *column = rows->columns; column < rows->columns + rows->column_count;
         column++) {
        uint8_t *validity = realloc(column->validity, capacity / 8);
        if (!validity)
            return false;
        column->validity = validity;
        if (value_bits(column->type) == 0)
            continue;
        void *values = realloc(column->values, capacity / 8 * value_bits(column->type));
        if (!values)
            return false;
        column->values = values;
    }
    rows->row_capacity = capacity;
    return true;
}

/* Bits are added in order, so the first of a byte clears the others. */
static void add_bit(uint8_t *bits, size_t index, bool value)
{
    bits[index / 8] = (uint8_t)((index % 8 ? bits[index / 8] : 0) | value << index % 8);
}

bool batch_add_row(record_batch *rows, const batch_cell *cells)
{
    if (JFR_UNLIKELY(rows->row_count == rows->row_capacity) && !grow_rows(rows))
        return false;
    size_t row = rows->row_count++;
    for (size_t at = 0, count = rows->column_count; at < count; at++) {
        batch_column *column = &rows->columns[at];
        size_t bits = value_bits(column->type);
        if (bits == 64)
            memcpy((int64_t *)column->values + row, &cells[at].bits, sizeof(int64_t));
        else if (bits == 32)
            memcpy((int32_t *)column->values + row, &(int32_t){(int32_t)cells[at].bits}, 4);
        else if (bits == 1)
            add_bit(column->values, row, cells[at].bits);
        add_bit(column->validity, row, cells[at].is_valid);
    }
    return true;
}

bool batch_add_unset_rows(record_batch *rows, size_t count)
{
    size_t first = rows->row_count, end = first + count;
    while (rows->row_capacity < end) {
        if (!grow_rows(rows))
            return false;
    }
    rows->row_count = end;
    for (size_t at = 0; at < rows->column_count; at++) {
        uint8_t *validity = rows->columns[at].validity;
        if (first % 8)
            validity[first / 8] |= (uint8_t)(0xff << first % 8);
        memset(validity + (first + 7) / 8, 0xff, (end + 7) / 8 - (first + 7) / 8);
        if (end % 8)
            validity[end / 8] &= (uint8_t) ~(0xff << end % 8);
    }
    return true;
}

void column_set_cells(batch_column *column, size_t first_row, const batch_cell *cells,
                      const uint32_t *indexes, size_t count)
{
    size_t bits = value_bits(column->type);
    int64_t all_valid = bits > 1;
    if (bits == 64) {
        int64_t *values = (int64_t *)column->values + first_row;
        for (size_t at = 0; at < count; at++) {
            batch_cell cell = cells[indexes[at]];
            memcpy(values + at, &cell.bits, sizeof *values);
            all_valid &= cell.is_valid;
        }
    } else if (bits == 32) {
        int32_t *values = (int32_t *)column->values + first_row;
        for (size_t at = 0; at < count; at++) {
            batch_cell cell = cells[indexes[at]];
            memcpy(values + at, &(int32_t){(int32_t)cell.bits}, sizeof *values);
            all_valid &= cell.is_valid;
        }
    }
    for (size_t at = 0; !all_valid && at < count; at++) {
        if (bits == 1)
            add_bit(column->values, first_row + at, cells[indexes[at]].bits);
        if (!cells[indexes[at]].is_valid)
            column_set_null(column, first_row + at);
    }
}

void batch_clear_rows(record_batch *rows)
{
    rows->row_count = 0;
    for (size_t at = 0; at < rows->column_count; at++) {
        if (rows->columns[at].type == COLUMN_TEXT)
            text_array_clear(&rows->columns[at].texts);
    }
}

static size_t bytes_of_texts(const batch_set *batches, column_type type)
{
    size_t bytes = 0;
    JFR_VEC_FOR_EACH (each, &batches->list) {
        for (size_t at = 0; at < (*each)->column_count; at++) {
            if ((*each)->columns[at].type == type)
                bytes += text_array_bytes(&(*each)->columns[at].texts);
        }
    }
    return bytes;
}

size_t batch_set_row_bytes(const batch_set *batches)
{
    size_t bytes = bytes_of_texts(batches, COLUMN_TEXT);
    JFR_VEC_FOR_EACH (each, &batches->list) {
        for (size_t at = 0; at < (*each)->column_count; at++)
            bytes += sizeof(batch_column) +
                     (*each)->row_count * (value_bits((*each)->columns[at].type) + 1) / 8;
    }
    return bytes;
}

size_t batch_set_dictionary_bytes(const batch_set *batches)
{
    return bytes_of_texts(batches, COLUMN_DICTIONARY) + stack_array_bytes(&batches->stacks);
}

void batch_set_free(batch_set *batches)
{
    JFR_VEC_FOR_EACH (each, &batches->list)
        record_batch_free(*each);
    jfr_vec_free(&batches->list);
    stack_array_free(&batches->stacks);
}
