#include "convert/formats/collapsed_input.h"

#include "convert/formats/text_lines.h"

#include <ctype.h>
#include <inttypes.h>

#define COLOUR_CODE "\033["
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MAX_LINES_REPORTED = 10,
    QUOTED_BYTES = 40,
};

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

/* As a spreadsheet leaves a line: "a;b 3" in quotes, a;b,3 or a;b 3;;. Taking such a file for
 * collapsed text lets the message name its lines. */
static bool is_nearly_a_stack(jfr_string line)
{
    while (line.size > 0 && strchr("\";,", line.data[line.size - 1]))
        line.size--;
    return jfr_string_contains(line, ";") && isdigit((uint8_t)line.data[line.size - 1]);
}

/* The lines before the first NUL if UTF-16 goes on from there; otherwise a NUL means no text. */
static jfr_string before_utf16(jfr_string text)
{
    const char *nul = memchr(text.data, '\0', text.size);
    if (!nul)
        return text;
    size_t size = (size_t)(nul - text.data);
    bool is_utf16 = text.size - size > 4 && nul[1] && !nul[2] && nul[3] && !nul[4];
    const char *last_end = is_utf16 ? memrchr(text.data, '\n', size) : NULL;
    bool begins_a_line = last_end && nul - last_end <= (ptrdiff_t)strlen("\n\xff\xfe?");
    return (jfr_string){text.data, begins_a_line ? (size_t)(last_end + 1 - text.data) : 0};
}

bool looks_collapsed(jfr_string start)
{
    if (jfr_string_starts_with(start, "version https://git-lfs"))
        return false;
    size_t good = 0, bad = 0;
    for (start = before_utf16(start); start.size > 0;) {
        jfr_string line = trim_blanks(take_line(&start));
        if (line.size == 0 || is_comment(line))
            continue;
        int64_t value;
        bool may_be_cut = start.size == 0 && jfr_string_contains(line, ";");
        if (may_be_cut || is_nearly_a_stack(line) ||
            (parse_value(take_last_word(&line), &value) && line.size > 0))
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
        jfr_string text = {frames.data + at, end - at};
        text_stack_push(&input->stack, text_stack_add_text(&input->stack, text));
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
        diagnose_damage(input->listener, "not-utf8", input->name,
                        "%s: line %" PRIu64
                        " is not UTF-8, so some letters of names became U+FFFD; "
                        "save the file as UTF-8",
                        input->name, input->line_number);
    }
    return repaired;
}

/* What would spoil the names of a line, or NULL. */
static const char *litter_in(jfr_string text)
{
    if (memchr(text.data, '\0', text.size))
        return "NUL bytes, as when PowerShell's >> adds UTF-16 to a file in UTF-8";
    const char *escape = memchr(text.data, COLOUR_CODE[0], text.size);
    return escape && jfr_string_contains(text, COLOUR_CODE) ? "a terminal's colour codes" : NULL;
}

static void report_litter(collapsed_input *input, const char *litter)
{
    if (++input->bad_lines <= MAX_LINES_REPORTED)
        diagnose_damage(input->listener, "bad-line", input->name,
                        "%s: line %" PRIu64 " is left out: it holds %s", input->name,
                        input->line_number, litter);
}

static void report_bad_line(collapsed_input *input, jfr_string last_word, bool has_frames)
{
    if (jfr_string_contains(last_word, NO_BREAK_SPACE)) {
        report_litter(input, "a no-break space (U+00A0)");
        return;
    }
    if (++input->bad_lines > MAX_LINES_REPORTED)
        return;
    size_t left_out = last_word.size - JFR_MIN(last_word.size, QUOTED_BYTES);
    while (left_out < last_word.size && (last_word.data[left_out] & 0xc0) == 0x80)
        left_out++; /* Do not cut a UTF-8 sequence. */
    jfr_string quoted = {last_word.data + left_out, last_word.size - left_out};
    diagnose_damage(input->listener, "bad-line", input->name,
                    "%s: line %" PRIu64
                    " is left out: expected frames, a space and a whole number, "
                    "but %s '%s%.*s'",
                    input->name, input->line_number, has_frames ? "it ends in" : "there is only",
                    left_out ? "..." : "", JFR_STRING_ARGS(quoted));
}

static void read_line(collapsed_input *input, jfr_string line, bool may_have_litter)
{
    input->line_number++;
    line = trim_blanks(line);
    if (line.size == 0 || is_comment(line))
        return;
    const char *litter = may_have_litter ? litter_in(line) : NULL;
    if (litter) {
        report_litter(input, litter);
        return;
    }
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
    if (input->after_carriage_return)
        skip_text(&lines, "\n");
    input->after_carriage_return = jfr_string_ends_with(lines, "\r");
    bool has_litter = litter_in(lines) != NULL;
    while (lines.size > 0 && !input->stack.model->failed)
        read_line(input, take_line(&lines), has_litter);
}

jfr_status collapsed_input_finish(collapsed_input *input, jfr_error *err)
{
    if (input->bad_lines > MAX_LINES_REPORTED)
        diagnose_damage(input->listener, "bad-line", input->name,
                        "%s: %" PRIu64 " more lines are left out", input->name,
                        input->bad_lines - MAX_LINES_REPORTED);
    if (input->bad_lines > 0 && input->good_lines == 0)
        return jfr_fail(err, JFR_CORRUPT, "%s: no line is a collapsed stack", input->name);
    if (input->good_lines > 0 && input->lines_with_two_values == input->good_lines)
        diagnose_note(input->listener, "diff-input",
                      "%s: every line ends in two numbers, as a difference does; "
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
