#include "cli/jfr2flame/arguments.h"

#include "cli/jfr2flame/earlier_output.h"
#include "convert/inputs/content.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A shell names <(command) so, and opens it for reading. */
static bool is_pipe_to_read(const char *path)
{
    int64_t fd;
    if (strcmp(path, "/dev/stdin") == 0)
        return true;
    if (!jfr_string_starts_with(jfr_string_of(path), "/dev/fd/") ||
        read_count(path + strlen("/dev/fd/"), &fd, NULL) != JFR_OK || fd > INT32_MAX)
        return false;
    return (fcntl((int)fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

static bool is_recording(const char *path)
{
    return strcmp(path, "-") != 0 &&
           (has_recording_name(path) || probe_file(path) == CONTENT_RECORDING);
}

/* Whether it is of the same sort as one of the inputs. */
static bool could_be_an_input(const char *last, cli_words inputs)
{
    bool follows_directory = false, follows_its_like = false;
    content_kind content = strcmp(last, "-") == 0 ? CONTENT_OTHER : probe_file(last);
    for (size_t at = 0; at < inputs.count && !follows_its_like; at++) {
        if (is_directory(inputs.items[at]))
            follows_directory = true;
        else
            follows_its_like = content != CONTENT_OTHER && probe_input(inputs.items[at]) == content;
    }
    return follows_its_like ||
           (follows_directory && is_directory(last) && probe_directory(last) == CONTENT_RECORDING);
}

static jfr_status split_arguments(destination *to, const settings *s, jfr_error *err)
{
    cli_words *inputs = &to->inputs;
    if (is_diff(s)) {
        if (inputs->count == 3 && !to->output)
            to->output = inputs->items[--inputs->count];
        if (inputs->count != 2)
            return jfr_fail(err, JFR_INVALID, "--diff takes two inputs: BASE and NEW");
    } else if (inputs->count >= 2 && !to->output) {
        const char *last = inputs->items[inputs->count - 1];
        if (is_recording(last) || is_pipe_to_read(last))
            return JFR_OK;
        inputs->count--;
        to->output = last;
        if (could_be_an_input(last, *inputs))
            return jfr_fail(
                err, JFR_INVALID,
                "%s could be an input as well as the output; name the output with --out", last);
        return JFR_OK;
    }
    if (to->output && is_recording(to->output))
        return jfr_fail(err, JFR_INVALID, "the output %s is, or is named as, a recording",
                        to->output);
    return JFR_OK;
}

static jfr_status check_inputs(cli_words inputs, jfr_error *err)
{
    JFR_TRY(cli_check_inputs(inputs, err));
    for (size_t at = 0; at < inputs.count; at++) {
        if (strcmp(inputs.items[at], "-") != 0 && access(inputs.items[at], F_OK) != 0)
            return jfr_fail_os(err, errno, "cannot read %s", inputs.items[at]);
    }
    return JFR_OK;
}

/* In `directory`, which may be NULL. A diff is named as jfrconv names it. */
static jfr_status name_output(destination *to, const settings *s, const char *directory,
                              jfr_error *err)
{
    const char *input = to->inputs.items[is_diff(s)];
    jfr_string stem =
        is_directory(input) && *base_name_of(input).data != '.' && base_name_of(input).size > 0
            ? base_name_of(input)
            : stem_of(input);
    if (directory)
        jfr_buffer_printf(&to->own_name, "%s/", directory);
    jfr_buffer_printf(&to->own_name, "%.*s%s%s", JFR_STRING_ARGS(stem), is_diff(s) ? ".diff" : "",
                      s->output_format->extensions[0]);
    to->output = jfr_buffer_text(&to->own_name);
    return to->own_name.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static const output_format *choose_format(const destination *to, const jfr_convert_opts *opts)
{
    const char *path = to->is_directory ? NULL : to->output;
    const output_format *format = format_of_path(path);
    if (!format && !opts->otlp_server && path && stem_of(path).size < base_name_of(path).size)
        diagnose_note(console_listener(), "unknown-extension",
                      "%s has the extension of no format, so it gets HTML; -o chooses another",
                      path);
    const output_format *named;
    if (!format && path && format_of_name(&named, path, NULL) == JFR_OK &&
        named != default_format(opts))
        diagnose_note(console_listener(), "output-named-as-format",
                      "%s is taken as the name of the output; -o %s chooses that format", path,
                      path);
    return format ? format : default_format(opts);
}

jfr_status find_destination(destination *to, settings *s, cli_words arguments, jfr_error *err)
{
    *to = (destination){.inputs = arguments, .output = s->out};
    JFR_TRY(cli_check_inputs((cli_words){arguments.items, JFR_MIN(arguments.count, 1)}, err));
    JFR_TRY(split_arguments(to, s, err));
    JFR_TRY(check_inputs(to->inputs, err));
    to->is_directory = to->output && (jfr_string_ends_with(jfr_string_of(to->output), "/") ||
                                      is_directory(to->output));
    if (to->output && !to->is_directory)
        JFR_TRY(cli_check_ending(to->output, err));
    if (!s->output_format)
        s->output_format = choose_format(to, &s->convert);
    s->convert.format = s->output_format->name;
    if (to->is_directory && is_diff(s)) {
        to->is_directory = false;
        JFR_TRY(cli_make_directory(to->output, err));
        JFR_TRY(name_output(to, s, to->output, err));
    } else if (!to->output && (s->output_format->traits & FORMAT_TERMINAL)) {
        to->output = "-";
    } else if (!to->output) {
        JFR_TRY(name_output(to, s, NULL, err));
    }
    JFR_TRY(cli_check_not_an_input(to->output, to->inputs, err));
    if (to->output == s->out)
        return JFR_OK;
    return check_replaceable(to->output, "name the output with --out", err);
}
