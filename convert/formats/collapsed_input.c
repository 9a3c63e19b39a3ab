#include "convert/formats/collapsed_input.h"

#include <ctype.h>
#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MOST_LINES_REPORTED = 10,
    QUOTED_BYTES = 40,
    END_OF_DOS_FILE = 0x1a,
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == END_OF_DOS_FILE;
}

static jfr_string without_byte_order_marks(jfr_string text)
{
    while (jfr_string_starts_with(text, BYTE_ORDER_MARK))
        text =
            (jfr_string){text.data + strlen(BYTE_ORDER_MARK), text.size - strlen(BYTE_ORDER_MARK)};
    return text;
}

static jfr_string trim_end(jfr_string text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

jfr_string trim_blanks(jfr_string text)
{
    text = without_byte_order_marks(text);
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
        const char *feed = memchr(from, '\n', size);
        stop = memchr(from, '\r', feed ? (size_t)(feed - from) : size);
        stop = stop ? stop : feed;
        from += size;
    }
    jfr_string line = {text->data, (size_t)((stop ? stop : end) - text->data)};
    const char *next =
        !stop ? end : stop + 1 + (*stop == '\r' && stop + 1 < end && stop[1] == '\n');
    *text = (jfr_string){next, (size_t)(end - next)};
    return line;
}

/* Cuts the last word off a trimmed line. */
static jfr_string take_last_word(jfr_string *line)
{
    size_t at = line->size;
    while (at > 0 && !is_blank(line->data[at - 1]))
        at--;
    jfr_string word = {line->data + at, line->size - at};
    *line = trim_end((jfr_string){line->data, at});
    return word;
}

static bool parse_value(jfr_string word, int64_t *value)
{
    bool is_negative = jfr_string_starts_with(word, "-");
    *value = 0;
    for (size_t at = is_negative; at < word.size; at++) {
        int digit = word.data[at] - '0';
        if (!isdigit((uint8_t)word.data[at]) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, is_negative ? -digit : digit, value))
            return false;
    }
    return word.size > is_negative;
}

static bool is_comment(jfr_string line)
{
    return jfr_string_is(line, "#") || jfr_string_starts_with(line, "# ");
}

bool looks_collapsed(jfr_string start)
{
    if (memchr(start.data, '\0', start.size) ||
        jfr_string_starts_with(start, "version https://git-lfs"))
        return false;
    size_t good = 0, bad = 0;
    while (start.size > 0) {
        jfr_string line = trim_blanks(take_line(&start));
        if (line.size == 0 || is_comment(line))
            continue;
        int64_t value;
        bool may_be_cut = start.size == 0 && jfr_string_contains(line, ";");
        if ((parse_value(take_last_word(&line), &value) && line.size > 0) || may_be_cut)
            good++;
        else
            bad++;
    }
    return good > 0 && good >= bad;
}

static size_t common_prefix(jfr_string a, jfr_string b)
{
    size_t at = 0, end = JFR_MIN(a.size, b.size);
    while (at + 32 <= end && memcmp(a.data + at, b.data + at, 32) == 0)
        at += 32;
    while (at < end && a.data[at] == b.data[at])
        at++;
    return at;
}

/* Neighbouring lines share most of their frames, and those are not looked up again. */
static void set_stack(collapsed_input *input, jfr_string frames)
{
    size_t shared = common_prefix(frames, jfr_buffer_string(&input->previous));
    size_t depth = input->frame_ends.count;
    while (depth > 0 && input->frame_ends.items[depth - 1] >= shared)
        depth--;
    input->frame_ends.count = input->stack.path.count = depth;
    profile *model = input->stack.model;
    for (size_t at = depth ? input->frame_ends.items[depth - 1] + 1 : 0; at <= frames.size;) {
        const char *separator = memchr(frames.data + at, ';', frames.size - at);
        size_t end = separator ? (size_t)(separator - frames.data) : frames.size;
        text_stack_push(&input->stack, (jfr_string){frames.data + at, end - at});
        model->failed |= !jfr_vec_push(&input->frame_ends, end);
        at = end + 1;
    }
    input->previous.size = shared;
    jfr_buffer_put(&input->previous, frames.data + shared, frames.size - shared);
    model->failed |= input->previous.failed;
}

static jfr_string as_utf8(collapsed_input *input, jfr_string line)
{
    if (jfr_is_utf8(line.data, line.size))
        return line;
    input->repaired.size = 0;
    jfr_buffer_put_java_utf8(&input->repaired, line.data, line.size);
    input->stack.model->failed |= input->repaired.failed;
    jfr_string repaired = jfr_buffer_string(&input->repaired);
    if (!input->saw_other_encoding && jfr_string_contains(repaired, "\xef\xbf\xbd")) {
        input->saw_other_encoding = true;
        say(input->messages, MESSAGE_DAMAGE,
            "%s: line %" PRIu64 " is not UTF-8, so some letters of names became U+FFFD; "
            "save the file as UTF-8",
            input->name, input->line_number);
    }
    return repaired;
}

static void report_bad_line(collapsed_input *input, jfr_string last_word, bool has_frames)
{
    if (++input->bad_lines > MOST_LINES_REPORTED)
        return;
    size_t left_out = last_word.size - JFR_MIN(last_word.size, QUOTED_BYTES);
    jfr_string quoted = {last_word.data + left_out, last_word.size - left_out};
    say(input->messages, MESSAGE_DAMAGE,
        "%s: line %" PRIu64 " is left out: expected frames, a space and a whole number, "
        "but %s '%s%.*s'",
        input->name, input->line_number, has_frames ? "it ends in" : "there is only",
        left_out ? "..." : "", JFR_STRING_ARGS(quoted));
}

static void read_line(collapsed_input *input, jfr_string line)
{
    input->line_number++;
    line = trim_blanks(line);
    if (line.size == 0 || is_comment(line))
        return;
    jfr_string frames = as_utf8(input, line), last_word = take_last_word(&frames);
    int64_t value, other_value;
    if (!parse_value(last_word, &value) || frames.size == 0) {
        report_bad_line(input, last_word, frames.size > 0);
        return;
    }
    set_stack(input, frames);
    text_stack_add_sample(&input->stack, value);
    /* Only while it holds of every line, since the last word may be all of a long line. */
    if (input->lines_with_two_values == input->good_lines++)
        input->lines_with_two_values +=
            parse_value(take_last_word(&frames), &other_value) && frames.size > 0;
}

void collapsed_input_read(collapsed_input *input, jfr_string lines)
{
    if (input->after_carriage_return && jfr_string_starts_with(lines, "\n"))
        lines = (jfr_string){lines.data + 1, lines.size - 1};
    input->after_carriage_return = jfr_string_ends_with(lines, "\r");
    while (lines.size > 0 && !input->stack.model->failed)
        read_line(input, take_line(&lines));
}

jfr_status collapsed_input_finish(collapsed_input *input, jfr_error *err)
{
    if (input->bad_lines > MOST_LINES_REPORTED)
        say(input->messages, MESSAGE_DAMAGE, "%s: %" PRIu64 " more lines are left out", input->name,
            input->bad_lines - MOST_LINES_REPORTED);
    if (input->bad_lines > 0 && input->good_lines == 0)
        return jfr_fail(err, JFR_CORRUPT, "%s: no line is a collapsed stack", input->name);
    if (input->good_lines > 0 && input->lines_with_two_values == input->good_lines)
        say(input->messages, MESSAGE_NOTE,
            "%s: every line ends in two numbers, as the output of --diff does; "
            "the first was read as part of a name",
            input->name);
    return JFR_OK;
}

void collapsed_input_free(collapsed_input *input)
{
    text_stack_free(&input->stack);
    jfr_buffer_free(&input->previous);
    jfr_buffer_free(&input->repaired);
    jfr_vec_free(&input->frame_ends);
}
