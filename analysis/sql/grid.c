#include "analysis/sql/grid.h"

#include "base/visible.h"

enum {
    BLOCK_BYTES = 4 << 20,
    BLOCK_CELLS = 1 << 18,
    LEAST_CUT_WIDTH = 12,
    MAX_PADDED_WIDTH = 200, /* One long cell must not make every line as long. */
};

static const char GAP[] = "  ", ELLIPSIS[] = "...";

void grid_init(grid *rows, size_t column_count, size_t max_width)
{
    *rows = (grid){.columns = calloc(column_count, sizeof *rows->columns),
                   .column_count = column_count,
                   .max_width = max_width};
    rows->failed = !rows->columns;
}

void grid_add(grid *rows, jfr_string text)
{
    if (rows->failed)
        return;
    grid_column *column = &rows->columns[text_array_count(&rows->cells) % rows->column_count];
    rows->visible.size = 0;
    size_t width = jfr_buffer_put_visible(&rows->visible, text);
    column->width = JFR_MAX(column->width, width);
    rows->failed =
        rows->visible.failed || !text_array_add(&rows->cells, jfr_buffer_string(&rows->visible));
}

bool grid_is_full(const grid *rows)
{
    return rows->cells.bytes.size > BLOCK_BYTES || text_array_count(&rows->cells) > BLOCK_CELLS;
}

static size_t shown_width(const grid_column *column, size_t text_limit)
{
    return column->is_numeric ? column->width : JFR_MIN(column->width, text_limit);
}

/* The greatest width of a column of text with which a line fits. */
static size_t find_text_limit(const grid *rows)
{
    if (rows->max_width == 0)
        return MAX_PADDED_WIDTH;
    size_t low = LEAST_CUT_WIDTH, high = JFR_MAX(rows->max_width, low);
    while (low < high) {
        size_t limit = high - (high - low) / 2, total = (rows->column_count - 1) * strlen(GAP);
        for (size_t at = 0; at < rows->column_count; at++)
            total += shown_width(&rows->columns[at], limit);
        if (total <= rows->max_width)
            low = limit;
        else
            high = limit - 1;
    }
    return low;
}

static void put_repeated(jfr_buffer *out, char byte, size_t count)
{
    uint8_t *to = jfr_buffer_reserve(out, count);
    if (to) {
        memset(to, byte, count);
        out->size += count;
    }
}

/* Cuts the text to at most `max` characters, and gives their number. */
static size_t take_characters(jfr_string *text, size_t max)
{
    size_t count = 0, size = 0;
    for (; size < text->size; size++) {
        if ((text->data[size] & 0xc0) != 0x80 && count++ == max) {
            text->size = size;
            return max;
        }
    }
    return count;
}

static void put_cell(const grid *rows, const grid_column *column, size_t width, jfr_string text,
                     jfr_buffer *out)
{
    size_t length = take_characters(&text, SIZE_MAX);
    bool is_cut = length > width && rows->max_width > 0;
    if (is_cut)
        take_characters(&text, width - strlen(ELLIPSIS));
    size_t padding = length < width ? width - length : 0;
    put_repeated(out, ' ', column->is_numeric ? padding : 0);
    jfr_buffer_put_string(out, text);
    jfr_buffer_put_text(out, is_cut ? ELLIPSIS : "");
    put_repeated(out, ' ', column->is_numeric ? 0 : padding);
}

static void end_line(jfr_buffer *out)
{
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    jfr_buffer_put_u8(out, '\n');
}

void grid_write(grid *rows, jfr_buffer *out)
{
    out->failed |= rows->failed;
    size_t limit = rows->failed ? 0 : find_text_limit(rows);
    for (size_t first = 0; !out->failed && first < text_array_count(&rows->cells);
         first += rows->column_count) {
        for (size_t at = 0; at < rows->column_count; at++) {
            const grid_column *column = &rows->columns[at];
            jfr_buffer_put_text(out, at ? GAP : "");
            put_cell(rows, column, shown_width(column, limit),
                     text_array_at(&rows->cells, first + at), out);
        }
        end_line(out);
        for (size_t at = 0; !rows->has_written_heading && at < rows->column_count; at++) {
            put_repeated(out, '-', shown_width(&rows->columns[at], limit));
            jfr_buffer_put_text(out, at + 1 < rows->column_count ? GAP : "\n");
        }
        rows->has_written_heading = true;
    }
    text_array_clear(&rows->cells);
}

void grid_free(grid *rows)
{
    free(rows->columns);
    text_array_free(&rows->cells);
    jfr_buffer_free(&rows->visible);
}
