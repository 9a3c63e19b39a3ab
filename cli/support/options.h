/* Options, parsed and explained from one table. They may stand anywhere before a "--", as
 * --name VALUE, --name=VALUE, -name VALUE, -n VALUE or -nVALUE. Every command also takes --help,
 * --version and --quiet. */
#ifndef JFRKIT_CLI_OPTIONS_H
#define JFRKIT_CLI_OPTIONS_H

#include "base/error.h"
#include "base/vec.h"

/* Stores an option's value; text is NULL if the option takes none. A failure says what was
 * expected, and the parser adds the option and its text. */
typedef jfr_status option_reader(const char *text, void *target, jfr_error *err);

/* A table of these ends with {0}. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads. */
typedef struct {
    const char *name;       /* Without dashes. NULL in a heading. */
    char letter;            /* Or 0. */
    const char *value_name; /* NULL if it takes no value. */
    option_reader *read;
    void *target;
    const char *help; /* Wrapped to fit. NULL leaves the option out of the help. */
    uint64_t bit;     /* If not 0, it is also set in `flags` when the option is given. */
    uint64_t *flags;
    bool is_repeatable; /* Its target is an option_list. */
} cli_option;

/* The values of a repeatable option. The caller frees it with jfr_vec_free(). */
typedef JFR_VEC(const char *) option_list;

option_reader read_flag, read_text, read_list, read_count, read_number, read_size, read_duration;

/* A number from 0 up, perhaps with a percent sign. */
bool parse_share(const char *text, double *number, bool *is_percent);

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */
/* For a reader of one's own. The compound literal checks the target's type. */
#define OPTION(name, letter, value_name, read, type, target, help)                                 \
    {                                                                                              \
        name, letter, value_name, read, (type *){target}, help, 0, NULL,                           \
            _Generic((type *)0, option_list *                                                      \
                     : true, default                                                               \
                     : false)                                                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define OPTION_HEADING(text) OPTION(NULL, 0, NULL, NULL, void, NULL, text)
#define OPTION_FLAG(name, letter, to, help) OPTION(name, letter, NULL, read_flag, bool, to, help)
/* Sets a bit among flags. */
#define OPTION_BIT(name, letter, flags, bit, help)                                                 \
    {                                                                                              \
        name, letter, NULL, NULL, NULL, help, bit, flags, false                                    \
    }
#define OPTION_TEXT(name, letter, value, to, help)                                                 \
    OPTION(name, letter, value, read_text, const char *, to, help)
#define OPTION_LIST(name, letter, value, to, help)                                                 \
    OPTION(name, letter, value, read_list, option_list, to, help)
/* A whole number from 0 up. */
#define OPTION_COUNT(name, letter, value, to, help)                                                \
    OPTION(name, letter, value, read_count, int64_t, to, help)
/* A finite number from 0 up. */
#define OPTION_NUMBER(name, letter, value, to, help)                                               \
    OPTION(name, letter, value, read_number, double, to, help)
/* Bytes, from 4096, 512k, 1.5m or 2g (powers of 1024). */
#define OPTION_SIZE(name, letter, value, to, help)                                                 \
    OPTION(name, letter, value, read_size, int64_t, to, help)
/* Nanoseconds, from a number with ns, us, ms, s, m or h. A bare number is seconds. */
#define OPTION_DURATION(name, letter, value, to, help)                                             \
    OPTION(name, letter, value, read_duration, int64_t, to, help)

typedef struct {
    const char *name;    /* "jfrkit print" */
    const char *usage;   /* "[options] INPUT..."; one form per line. */
    const char *summary; /* Wrapped to fit. */
    const cli_option *options;
    const char *epilogue; /* Printed as it is, after the options: examples. May be NULL. */
} cli_command;

/* The arguments that are not options. They lie in argv, which is reordered. */
typedef struct {
    char **items;
    size_t count;
} cli_words;

/* False if the command is over (help, the version or a usage error was printed), with *exit_status
 * set. */
bool cli_parse(const cli_command *command, int argc, char **argv, cli_words *words,
               int *exit_status);

/* The same without printing, and with none but the table's options. Fails with JFR_INVALID. */
jfr_status cli_read_options(const cli_option *options, int argc, char **argv, cli_words *words,
                            jfr_error *err);

#endif
