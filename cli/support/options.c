#include "cli/support/options.h"

#include "base/nearest.h"
#include "base/text.h"
#include "cli/support/console.h"
#include "cli/support/help.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include <stdio.h>

typedef struct {
    const cli_option *option;
    const char *value;
} given_value;

typedef struct {
    const cli_option *tables[2]; /* The first wins a letter that both have. */
    char **next, **end;
    jfr_error *err;
    JFR_VEC(given_value) given;
    const char *overridden; /* The name of an option that was given two values. */
} parser;

/* The lists that were joined. They last until the next parse. */
static jfr_arena joined_lists;

/* Whoever gives one of these twice wants both, and would be misled by a result for one. */
static const char *const SELECTING_OPTIONS[] = {"event",  "events", "source",
                                                "weight", "tag",    "sort"};

/* By name, or with an empty name by letter. */
static const cli_option *find(const parser *p, jfr_string name, char letter)
{
    for (size_t table = 0; table < JFR_COUNT_OF(p->tables) && p->tables[table]; table++) {
        for (const cli_option *option = p->tables[table]; option->name || option->help; option++) {
            if (option->name &&
                (letter ? option->letter == letter : jfr_string_is(name, option->name)))
                return option;
        }
    }
    return NULL;
}

static jfr_status fail_unknown(const parser *p, const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    nearest_word nearest = nearest_to((jfr_string){name, strcspn(name, "=")});
    for (size_t table = 0; table < JFR_COUNT_OF(p->tables) && p->tables[table]; table++) {
        for (const cli_option *option = p->tables[table]; option->name || option->help; option++) {
            if (option->name && option->help)
                nearest_word_consider(&nearest, option->name);
        }
    }
    int length = (int)strcspn(argument, "=");
    if (!nearest.best)
        return jfr_fail(p->err, JFR_INVALID, "unknown option %.*s", length, argument);
    return jfr_fail(p->err, JFR_INVALID, "unknown option %.*s; did you mean --%s?", length,
                    argument, nearest.best);
}

/* value is what was attached to the option, or NULL. */
static bool takes_a_list(const cli_option *option)
{
    return option->read == read_text &&
           (strcmp(option->value_name, "FILTER") == 0 || strcmp(option->value_name, "LIST") == 0);
}

/* An option that is given again adds to a list, and otherwise overrides the earlier value. */
static jfr_status combine(parser *p, const cli_option *option, const char *earlier,
                          const char **value)
{
    if (option->is_repeatable || strcmp(earlier, *value) == 0)
        return JFR_OK;
    if (takes_a_list(option)) {
        size_t size = strlen(earlier) + strlen(*value) + 2;
        char *both = jfr_arena_alloc(&joined_lists, size);
        if (!both)
            return jfr_fail_nomem(p->err);
        snprintf(both, size, "%s,%s", earlier, *value);
        *value = both;
        return JFR_OK;
    }
    for (size_t at = 0; at < JFR_COUNT_OF(SELECTING_OPTIONS); at++) {
        if (strcmp(option->name, SELECTING_OPTIONS[at]) == 0)
            return jfr_fail(p->err, JFR_INVALID, "--%s is given twice, and takes one %s",
                            option->name, option->value_name);
    }
    p->overridden = option->name;
    return JFR_OK;
}

static jfr_status remember(parser *p, const cli_option *option, const char **value)
{
    JFR_VEC_FOR_EACH (given, &p->given) {
        if (given->option->target == option->target && given->option->read == option->read) {
            JFR_TRY(combine(p, option, given->value, value));
            given->value = *value;
            return JFR_OK;
        }
    }
    return jfr_vec_push(&p->given, ((given_value){option, *value})) ? JFR_OK
                                                                    : jfr_fail_nomem(p->err);
}

static jfr_status apply(parser *p, const cli_option *option, const char *value)
{
    if (value && !option->value_name)
        return jfr_fail(p->err, JFR_INVALID, "--%s takes no value", option->name);
    if (!value && option->value_name) {
        if (p->next == p->end)
            return jfr_fail(p->err, JFR_INVALID, "--%s needs a value: %s", option->name,
                            option->value_name);
        value = *p->next++;
    }
    if (value)
        JFR_TRY(remember(p, option, &value));
    if (option->bit)
        *option->flags |= option->bit;
    jfr_status status = option->read ? option->read(value, option->target, p->err) : JFR_OK;
    if (status != JFR_OK && value)
        jfr_error_prefix(p->err, "--%s '%.200s'", option->name, value);
    else if (status != JFR_OK)
        jfr_error_prefix(p->err, "--%s", option->name);
    return status;
}

/* Flags may share a dash, and the last letter may have a value. */
static jfr_status apply_letters(parser *p, const char *argument)
{
    for (const char *letter = argument + 1; *letter; letter++) {
        const cli_option *option = find(p, (jfr_string){0}, *letter);
        if (!option)
            return fail_unknown(p, argument);
        if (option->value_name)
            return apply(p, option, letter[1] ? letter + 1 : NULL);
        JFR_TRY(apply(p, option, NULL));
    }
    return JFR_OK;
}

static jfr_status apply_argument(parser *p, const char *argument)
{
    bool is_long = argument[1] == '-';
    const char *name = argument + 1 + is_long;
    size_t length = strcspn(name, "=");
    const cli_option *option = find(p, (jfr_string){name, length}, 0);
    if (option)
        return apply(p, option, name[length] ? name + length + 1 : NULL);
    return is_long ? fail_unknown(p, argument) : apply_letters(p, argument);
}

static jfr_status parse_arguments(parser *p, cli_words *words)
{
    *words = (cli_words){p->next, 0};
    for (bool options_ended = false; p->next < p->end;) {
        char *argument = *p->next++;
        if (options_ended || argument[0] != '-' || argument[1] == '\0')
            words->items[words->count++] = argument;
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else
            JFR_TRY(apply_argument(p, argument));
    }
    return JFR_OK;
}

static jfr_status parse(parser *p, cli_words *words)
{
    jfr_arena_free(&joined_lists);
    jfr_status status = parse_arguments(p, words);
    jfr_vec_free(&p->given);
    return status;
}

jfr_status cli_read_options(const cli_option *options, int argc, char **argv, cli_words *words,
                            jfr_error *err)
{
    return parse(&(parser){{options}, argv + 1, argv + argc, .err = err}, words);
}

bool cli_parse(const cli_command *command, int argc, char **argv, cli_words *words,
               int *exit_status)
{
    console_start(command->name);
    bool quiet = false, help = false, version = false;
    const cli_option common[] = {
        OPTION_FLAG("quiet", 'q', &quiet, "Show neither notes nor progress"),
        OPTION_FLAG("help", 'h', &help, "Show this help"),
        OPTION_FLAG("version", 0, &version, "Show the version"),
        {0},
    };
    jfr_error err;
    parser p = {{command->options, common}, argv + 1, argv + argc, .err = &err};
    jfr_status status = parse(&p, words);
    if (quiet) {
        console_hide_notes();
        console_hide_progress();
    }
    if (p.overridden && status == JFR_OK)
        diagnose_note(console_listener(), "option-twice",
                      "--%s is given twice, and the last one counts", p.overridden);
    if (help)
        *exit_status = print_help(command, common);
    else if (version)
        *exit_status = print_version(command->name);
    else
        *exit_status = status == JFR_OK ? STATUS_DONE : console_finish(status, &err);
    return status == JFR_OK && !help && !version;
}
