#include "convert/formats/text_lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    END_OF_DOS_FILE = 0x1a
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == END_OF_DOS_FILE;
}

static jfr_string trim_end(jfr_string text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

jfr_string trim_blanks(jfr_string text)
{
    while (skip_text(&text, BYTE_ORDER_MARK))
        continue;
    while (text.size > 0 && is_blank(text.data[0]))
        text = (jfr_string){text.data + 1, text.size - 1};
    return trim_end(text);
}

jfr_string take_line(jfr_string *text)
{
    enum {
        STRIDE = 4096 /* So that a file with one sort of line end is not searched to its end. */
    };
    const char *end = text->data + text->size, *stop = NULL;
    for (const char *from = text->data; !stop && from < end;) {
        size_t size = JFR_MIN((size_t)(end - from), STRIDE);
        const char *event_source = memchr(from, '\n', size);
        stop = memchr(from, '\r', event_source ? (size_t)(event_source - from) : size);
        stop = stop ? stop : event_source;
        from += size;
    }
    jfr_string line = {text->data, (size_t)((stop ? stop : end) - text->data)};
    const char *next =
        !stop ? end : stop + 1 + (*stop == '\r' && stop + 1 < end && stop[1] == '\n');
    *text = (jfr_string){next, (size_t)(end - next)};
    return line;
}

jfr_string take_last_word(jfr_string *line)
{
    size_t at = line->size;
    while (at > 0 && !is_blank(line->data[at - 1]))
        at--;
    jfr_string word = {line->data + at, line->size - at};
    *line = trim_end((jfr_string){line->data, at});
    return word;
}
