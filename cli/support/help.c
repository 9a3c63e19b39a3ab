#include "cli/support/help.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/support/console.h"

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 100,
};

/* The line so far is `indent` columns wide. */
static void put_wrapped(jfr_buffer *out, const char *text, size_t indent)
{
    for (size_t column = indent; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            jfr_buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        bool follows_word = column > indent;
        jfr_buffer_printf(out, "%s%.*s", follows_word ? " " : "", (int)length, text);
        column += follows_word + length;
        text += length;
    }
    jfr_buffer_put_u8(out, '\n');
}

static void put_option(jfr_buffer *out, const cli_option *option)
{
    size_t line_start = out->size;
    if (option->letter)
        jfr_buffer_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        jfr_buffer_printf(out, "      --%s", option->name);
    if (option->value_name)
        jfr_buffer_printf(out, " %s", option->value_name);
    size_t column = out->size - line_start;
    if (column + 2 > HELP_COLUMN) {
        jfr_buffer_put_u8(out, '\n');
        column = 0;
    }
    jfr_buffer_printf(out, "%*s", (int)(HELP_COLUMN - column), "");
    put_wrapped(out, option->help, HELP_COLUMN);
}

static void put_options(jfr_buffer *out, const cli_option *options)
{
    for (const cli_option *option = options; option->name || option->help; option++) {
        if (!option->name)
            jfr_buffer_printf(out, "\n%s:\n", option->help);
        else if (option->help)
            put_option(out, option);
    }
}

static int print_and_free(jfr_buffer *text)
{
    jfr_error err;
    jfr_output *output;
    jfr_status status = jfr_output_open(&output, "-", (jfr_output_opts){0}, &err);
    if (status == JFR_OK) {
        jfr_output_drain(output, text);
        status = jfr_output_commit(output, NULL, &err);
    }
    jfr_buffer_free(text);
    return console_finish(status, &err);
}

int print_help(const cli_command *command, const cli_option *common)
{
    jfr_buffer out = {0};
    for (const char *form = command->usage; *form; form += strspn(form, "\n")) {
        size_t length = strcspn(form, "\n");
        jfr_buffer_printf(&out, "%6s %s %.*s\n", form == command->usage ? "Usage:" : "",
                          command->name, (int)length, form);
        form += length;
    }
    jfr_buffer_put_u8(&out, '\n');
    put_wrapped(&out, command->summary, 0);
    if (command->options->name || !command->options->help)
        jfr_buffer_put_text(&out, "\nOptions:\n");
    put_options(&out, command->options);
    put_options(&out, common);
    if (command->epilogue)
        jfr_buffer_printf(&out, "\n%s", command->epilogue);
    return print_and_free(&out);
}

int print_version(const char *command)
{
    jfr_buffer out = {0};
    jfr_buffer_printf(&out, "%.*s %s\n", (int)strcspn(command, " "), command, jfr_version());
    return print_and_free(&out);
}
