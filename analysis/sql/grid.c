#include "analysis/sql/grid.h"

#include "base/visible.h"

enum {
    BLOCK_BYTES = 4 << 20,
    BLOCK_CELLS = 1 << 18,
    LEAST_CUT_WIDTH = 12,
    MAX_PADDED_WIDTH = 200, /* One long cell must not make every line as long. */
};

static const char GAP[] = "  ", ELLIPSIS[] = "...";

void grid_init(grid *rows, size_t column_count, text_layout layout)
{
    *rows = (grid){.columns = calloc(column_count, sizeof *rows->columns),
                   .column_count = column_count,
                   .layout = layout};
    rows->failed = !rows->columns;
}

/* Takes the first line off the text. */
static jfr_string take_line(jfr_string *text)
{
    const char *end = text->size ? memchr(text->data, '\n', text->size) : NULL;
    jfr_string line = {text->data, end ? (size_t)(end - text->data) : text->size};
    *text = end ? (jfr_string){end + 1, text->size - line.size - 1} : (jfr_string){"", 0};
    return line;
}

void grid_add(grid *rows, jfr_string text, bool is_number)
{
    if (rows->failed)
        return;
    grid_column *column = &rows->columns[text_array_count(&rows->cells) % rows->column_count];
    column->is_numeric |= is_number;
    size_t max_lines = rows->layout.max_cell_lines;
    jfr_buffer *visible = &rows->visible;
    visible->size = 0;
    for (size_t line = 1; text.size > 0; line++) {
        size_t width = jfr_buffer_put_visible(visible, max_lines ? take_line(&text) : text);
        bool is_last = max_lines == 0 || line == max_lines || text.size == 0;
        bool is_cut = is_last && max_lines > 0 && text.size > 0;
        jfr_buffer_put_text(visible, is_cut ? ELLIPSIS : is_last ? "" : "\n");
        column->width = JFR_MAX(column->width, width + (is_cut ? strlen(ELLIPSIS) : 0));
        if (is_last)
            break;
    }
    rows->failed = visible->failed || !text_array_add(&rows->cells, jfr_buffer_string(visible));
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
    if (rows->layout.max_width == 0)
        return MAX_PADDED_WIDTH;
    size_t low = LEAST_CUT_WIDTH, high = JFR_MAX(rows->layout.max_width, low);
    while (low < high) {
        size_t limit = high - (high - low) / 2, total = (rows->column_count - 1) * strlen(GAP);
        for (size_t at = 0; at < rows->column_count; at++)
            total += shown_width(&rows->columns[at], limit);
        if (total <= rows->layout.max_width)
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
    bool is_cut = length > width && rows->layout.max_width > 0;
    bool cuts_beginning = is_cut && rows->layout.cuts_beginning;
    if (cuts_beginning) {
        jfr_string dropped = text;
        take_characters(&dropped, length - width + strlen(ELLIPSIS));
        text = (jfr_string){text.data + dropped.size, text.size - dropped.size};
        jfr_buffer_put_text(out, ELLIPSIS);
    } else if (is_cut) {
        take_characters(&text, width - strlen(ELLIPSIS));
    }
    size_t padding = length < width ? width - length : 0;
    put_repeated(out, ' ', column->is_numeric ? padding : 0);
    jfr_buffer_put_string(out, text);
    jfr_buffer_put_text(out, is_cut && !cuts_beginning ? ELLIPSIS : "");
    put_repeated(out, ' ', column->is_numeric ? 0 : padding);
}

static void end_line(jfr_buffer *out)
{
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    jfr_buffer_put_u8(out, '\n');
}

static void put_row(grid *rows, size_t first, size_t limit, jfr_buffer *out)
{
    for (size_t at = 0; at < rows->column_count; at++)
        rows->columns[at].rest = text_array_at(&rows->cells, first + at);
    for (bool has_more = true; has_more; end_line(out)) {
        has_more = false;
        for (grid_column *column = rows->columns; column < rows->columns + rows->column_count;
             column++) {
            jfr_buffer_put_text(out, column > rows->columns ? GAP : "");
            put_cell(rows, column, shown_width(column, limit), take_line(&column->rest), out);
            has_more |= column->rest.size > 0;
        }
    }
}

void grid_write(grid *rows, jfr_buffer *out)
{
    out->failed |= rows->failed;
    size_t limit = rows->failed ? 0 : find_text_limit(rows);
    for (size_t first = 0; !out->failed && first < text_array_count(&rows->cells);
         first += rows->column_count) {
        put_row(rows, first, limit, out);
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
