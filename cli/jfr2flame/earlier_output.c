#include "cli/jfr2flame/earlier_output.h"

#include "base/output.h"
#include "convert/formats/ranking.h"
#include "convert/inputs/content.h"
#include "page/page.h"

#include <ctype.h>
#include <sys/stat.h>

/* Takes " 123" off the end of a line. */
static bool cut_value(jfr_string *line)
{
    size_t end = line->size;
    while (end > 0 && isdigit((uint8_t)line->data[end - 1]))
        end--;
    if (end == line->size || end < 2 || line->data[end - 1] != ' ')
        return false;
    line->size = end - 1;
    return true;
}

/* A log's line begins with a time, with tags such as [0.1s][info], or with words. */
static bool begins_with_frame(jfr_string stack)
{
    const char *semicolon = memchr(stack.data, ';', stack.size);
    jfr_string root = {stack.data, semicolon ? (size_t)(semicolon - stack.data) : stack.size};
    if (jfr_string_starts_with(root, "["))
        return jfr_string_ends_with(root, "]") && !jfr_string_contains(root, "][");
    if (jfr_string_ends_with(root, "]") && jfr_string_contains(root, "_["))
        return true;
    return semicolon && !isdigit((uint8_t)root.data[0]) &&
           (!jfr_string_contains(root, " ") || jfr_string_contains(root, "::"));
}

/* Far stricter than the test for an input, since a log or a copy of /proc/vmstat also has lines
 * that end in a number. Bare words with numbers count only under a name that says what they are. */
static bool is_collapsed(jfr_string text, bool is_cut, bool is_named_so)
{
    if (memchr(text.data, '\0', text.size))
        return false;
    size_t lines = 0, stacks = 0;
    for (const char *end; (end = memchr(text.data, '\n', text.size)); lines++) {
        jfr_string line = {text.data, (size_t)(end - text.data)};
        text = (jfr_string){end + 1, text.size - line.size - 1};
        if (!cut_value(&line))
            return false;
        cut_value(&line); /* A difference has two. */
        stacks += begins_with_frame(line);
    }
    if (text.size > 0 && !is_cut)
        return false;
    return lines > 0 ? is_named_so || 2 * stacks >= lines : begins_with_frame(text);
}

static bool is_own_format(jfr_string start, const char *path)
{
    /* Its first sample type, whose type and unit are the first two strings. */
    bool is_pprof = jfr_string_starts_with(start, "\x0a\x04\x08\x01\x10\x02");
    /* A resource, and after it the name of the instrumentation scope. */
    bool is_otlp =
        jfr_string_starts_with(start, "\x0a") && jfr_string_contains(start, "\x0a\x06jfrkit\x12");
    const output_format *named = has_common_extension(path) ? NULL : format_of_path(path);
    return is_pprof || is_otlp || jfr_string_starts_with(start, "{\"resourceProfiles\"") ||
           jfr_string_starts_with(start, FLAT_HEADING) ||
           jfr_string_starts_with(start, TRACES_HEADING) ||
           (jfr_string_starts_with(start, "<") && is_own_html(start)) ||
           is_collapsed(start, start.size == CONTENT_PROBE_BYTES, named == &format_collapsed);
}

static bool is_earlier_output(const char *path)
{
    uint8_t start[CONTENT_PROBE_BYTES];
    ssize_t size = read_file_start(path, start);
    return size == 0 ||
           (size > 0 && is_own_format((jfr_string){(const char *)start, (size_t)size}, path));
}

jfr_status check_replaceable(const char *path, const char *advice, jfr_error *err)
{
    struct stat info;
    if (jfr_output_descriptor(path) >= 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        info.st_size == 0 || is_earlier_output(path))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID,
                    "%s would be replaced, and is not an earlier output of jfr2flame; %s", path,
                    advice);
}
