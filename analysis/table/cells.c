#include "analysis/table/cells.h"

#include "base/json.h"
#include "base/visible.h"

void put_cell_lead(const cell_style *style, const char *header, bool first, jfr_buffer *out)
{
    if (style->is_json) {
        jfr_buffer_put_u8(out, first ? '{' : ',');
        jfr_json_put_string(out, jfr_string_of(header));
        jfr_buffer_put_u8(out, ':');
    } else if (!first) {
        jfr_buffer_put_u8(out, style->has_tabs ? '\t' : ',');
    }
}

const char *row_end(const cell_style *style)
{
    return style->is_json ? "}\n" : "\n";
}

void put_null_cell(const cell_style *style, jfr_buffer *out)
{
    if (style->is_json)
        jfr_buffer_put_text(out, "null");
}

/* Some spreadsheets trim a cell before they look at it. */
static bool looks_like_formula(jfr_string text)
{
    size_t at = 0;
    while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\n'))
        at++;
    return at < text.size && text.data[at] && strchr("=+-@\t\r", text.data[at]);
}

/* Text is always quoted: a loader that guesses the dialect from the first rows must see quotes. */
void put_text_cell(const cell_style *style, jfr_string text, jfr_buffer *out)
{
    if (style->is_json) {
        jfr_json_put_string(out, text);
        return;
    }
    if (!text.data)
        return;
    size_t start = out->size;
    jfr_buffer_put_u8(out, '"');
    if (!style->keeps_formulas && looks_like_formula(text))
        jfr_buffer_put_u8(out, '\'');
    for (const char *quote; (quote = memchr(text.data, '"', text.size));) {
        size_t size = (size_t)(quote - text.data) + 1;
        jfr_buffer_put(out, text.data, size);
        jfr_buffer_put_u8(out, '"');
        text = (jfr_string){quote + 1, text.size - size};
    }
    jfr_buffer_put_string(out, text);
    jfr_buffer_put_u8(out, '"');
    if (style->is_for_terminal)
        jfr_buffer_make_visible(out, start);
}

void put_header_row(const cell_style *style, const column_set *columns, jfr_buffer *out)
{
    if (style->is_json)
        return;
    JFR_VEC_FOR_EACH (each, &columns->list) {
        put_cell_lead(style, each->header, each == columns->list.items, out);
        put_text_cell(style, jfr_string_of(each->header), out);
    }
    jfr_buffer_put_text(out, row_end(style));
}
