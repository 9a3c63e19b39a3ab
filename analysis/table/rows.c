#include "analysis/table/rows.h"

#include "base/json.h"

#include <endian.h>
#include <math.h>

enum {
    PADDING_BYTES = 48
};

typedef struct {
    jfr_buffer lead;
    text_array cells; /* For each text of the dictionary: the lead and the cell. */
} column_writer;

struct row_writer {
    cell_style style;
    const record_batch *rows;
    const uint32_t *stack_ids;
    calendar utc;
    jfr_buffer scratch;
    size_t column_count;
    column_writer columns[];
};

row_writer *row_writer_new(const cell_style *style, const column_set *columns, size_t column_count)
{
    row_writer *writer = calloc(1, sizeof *writer + column_count * sizeof *writer->columns);
    if (!writer)
        return NULL;
    writer->style = *style;
    writer->column_count = column_count;
    for (size_t at = 0; at < column_count; at++) {
        put_cell_lead(style, columns->list.items[at].header, at == 0, &writer->columns[at].lead);
        jfr_buffer_reserve(&writer->columns[at].lead, PADDING_BYTES);
        writer->scratch.failed |= writer->columns[at].lead.failed;
    }
    return writer;
}

void row_writer_free(row_writer *writer)
{
    if (!writer)
        return;
    for (size_t at = 0; at < writer->column_count; at++) {
        jfr_buffer_free(&writer->columns[at].lead);
        text_array_free(&writer->columns[at].cells);
    }
    jfr_buffer_free(&writer->scratch);
    free(writer);
}

static void put_text(const cell_style *style, const batch_column *values, jfr_string text,
                     jfr_buffer *out)
{
    if (values->is_json && style->is_json)
        jfr_buffer_put_string(out, text);
    else
        put_text_cell(style, text, out);
}

bool row_writer_update(row_writer *writer, const record_batch *rows, const uint32_t *stack_ids)
{
    writer->rows = rows;
    writer->stack_ids = stack_ids;
    jfr_buffer *cell = &writer->scratch;
    for (size_t at = 0; at < writer->column_count; at++) {
        const batch_column *values = &rows->columns[at];
        text_array *cells = &writer->columns[at].cells;
        while (values->type == COLUMN_DICTIONARY &&
               text_array_count(cells) < text_array_count(&values->texts)) {
            cell->size = 0;
            jfr_buffer_put_string(cell, jfr_buffer_string(&writer->columns[at].lead));
            put_text(&writer->style, values, text_array_at(&values->texts, text_array_count(cells)),
                     cell);
            if (!text_array_add(cells, jfr_buffer_string(cell)) ||
                !jfr_buffer_reserve(&cells->bytes, PADDING_BYTES))
                return false;
        }
    }
    return !cell->failed;
}

static wide_int whole_number(const batch_column *values, size_t row)
{
    int64_t number = column_int64(values, row);
    return values->type == COLUMN_UINT64      ? (wide_int)(uint64_t)number
           : values->type == COLUMN_TIMESTAMP ? (wide_int)number * values->unit_ns
                                              : number;
}

static void put_value(row_writer *writer, const batch_column *values, size_t row, jfr_buffer *out)
{
    switch (values->type) {
    case COLUMN_BOOLEAN:
        jfr_buffer_put_text(out, bit_at(values->values, row) ? "true" : "false");
        break;
    case COLUMN_TIMESTAMP:
        if (writer->style.is_json)
            jfr_buffer_put_u8(out, '"');
        put_iso_time(out, &writer->utc, whole_number(values, row));
        if (writer->style.is_json)
            jfr_buffer_put_u8(out, '"');
        break;
    case COLUMN_FLOAT:
        jfr_json_put_float(out, (float)column_double(values, row));
        break;
    case COLUMN_DOUBLE:
        jfr_json_put_double(out, column_double(values, row));
        break;
    case COLUMN_TEXT:
        put_text(&writer->style, values, column_text(values, row), out);
        break;
    case COLUMN_STACK:
        jfr_buffer_put_unsigned(out, writer->stack_ids[column_index(values, row)]);
        break;
    case COLUMN_UINT64:
        jfr_buffer_put_unsigned(out, (uint64_t)column_int64(values, row));
        break;
    default:
        jfr_buffer_put_signed(out, column_int64(values, row));
    }
}

/* Most cells are short, and a copy of a fixed size needs no call. `text` is followed by padding. */
static inline void put_padded(jfr_buffer *out, jfr_string text)
{
    uint8_t *to = jfr_buffer_reserve(out, text.size + PADDING_BYTES);
    if (JFR_UNLIKELY(!to))
        return;
    out->size += text.size;
    memcpy(to, text.data, PADDING_BYTES);
    if (JFR_UNLIKELY(text.size > PADDING_BYTES))
        memcpy(to, text.data, text.size);
}

void put_row(row_writer *writer, size_t row, size_t max_size, jfr_buffer *out)
{
    const batch_column *values = writer->rows->columns;
    const column_writer *column = writer->columns, *end = column + writer->column_count;
    for (; column < end && out->size <= max_size; column++, values++) {
        bool is_null = column_is_null(values, row);
        if (values->type == COLUMN_DICTIONARY && !is_null) {
            put_padded(out, text_array_at(&column->cells, column_index(values, row)));
            continue;
        }
        put_padded(out, (jfr_string){(const char *)column->lead.data, column->lead.size});
        if (is_null)
            put_null_cell(&writer->style, out);
        else
            put_value(writer, values, row, out);
    }
    if (writer->style.is_json)
        jfr_buffer_put_u8(out, '}');
    jfr_buffer_put_u8(out, '\n');
}

static void put_whole_key(wide_int number, jfr_buffer *out)
{
    const uint64_t halves[] = {htobe64((uint64_t)(number >> 64) ^ UINT64_C(1) << 63),
                               htobe64((uint64_t)number)};
    jfr_buffer_put(out, halves, sizeof halves);
}

/* It begins with the key of its whole part, since another recording may have integers there. */
static void put_floating_key(double number, jfr_buffer *out)
{
    const double far = 0x1p100;
    double whole = JFR_MAX(-far, JFR_MIN(floor(number), far));
    put_whole_key((wide_int)whole, out);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    if (number != whole || whole == -far)
        jfr_buffer_put_big_endian(out, number < 0 ? ~bits : bits | UINT64_C(1) << 63, 8);
}

void put_sort_key(const batch_column *values, size_t row, jfr_buffer *out)
{
    if (column_is_null(values, row))
        return;
    if (values->type == COLUMN_TEXT || values->type == COLUMN_DICTIONARY) {
        jfr_buffer_put_u8(out, 0); /* Empty text is not a null. */
        jfr_buffer_put_string(out, column_text(values, row));
    } else if (values->type == COLUMN_FLOAT || values->type == COLUMN_DOUBLE) {
        put_floating_key(column_double(values, row), out);
    } else {
        put_whole_key(values->type == COLUMN_BOOLEAN ? bit_at(values->values, row)
                                                     : whole_number(values, row),
                      out);
    }
}
