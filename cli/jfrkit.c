/* jfrkit: finds the subcommand and runs it. */
#include "base/nearest.h"
#include "base/text.h"
#include "cli/support/cli.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"record", record_command, "Profile a running JVM with the agent"},
    {"analyze", analyze_command, "Tell what is wrong in a JVM, worst first"},
    {"leaks", leaks_command, "Tell what is leaking, where it was allocated and who holds it"},
    {"compare", compare_command, "Tell what got slower or allocates more between sets of runs"},
    {"shrink", shrink_command, "Rewrite recordings smaller"},
    {"summary", summary_command, "Tell what recordings hold"},
    {"print", print_command, "Print events as text or JSON"},
    {"table", table_command, "Write events as rows of CSV or JSON Lines"},
    {"view", view_command, "Show a ready-made table, such as hot-methods or gc"},
    {"sql", sql_command, "Query events and samples with SQL"},
    {"metadata", metadata_command, "List event types with their fields and units"},
};

static int run_command(int argc, char **argv)
{
    nearest_word nearest = nearest_to(jfr_string_of(argv[0]));
    for (size_t at = 0; at < JFR_COUNT_OF(commands); at++) {
        if (strcmp(argv[0], commands[at].name) == 0)
            return commands[at].run(argc, argv);
        nearest_word_consider(&nearest, commands[at].name);
    }
    if (nearest.best)
        return console_usage_error("unknown command '%s'; did you mean %s?", argv[0], nearest.best);
    return console_usage_error("unknown command '%s'", argv[0]);
}

/* Only --help and --version lead anywhere. */
static int run_without_command(int argc, char **argv)
{
    jfr_buffer list = {0};
    jfr_buffer_put_text(&list, "Commands:\n");
    for (size_t at = 0; at < JFR_COUNT_OF(commands); at++)
        jfr_buffer_printf(&list, "  %-10s%s\n", commands[at].name, commands[at].summary);
    jfr_buffer_put_text(&list, "\n'jfrkit COMMAND --help' explains a command. "
                               "Flame graphs are made by jfr2flame.\n");
    const cli_command program = {"jfrkit", "COMMAND [options] ARGUMENT...",
                                 "Records, reads and shrinks JDK Flight Recorder files.",
                                 &(cli_option){0}, jfr_buffer_text(&list)};
    cli_words words;
    int exit_status;
    if (cli_parse(&program, argc, argv, &words, &exit_status))
        exit_status = console_usage_error("the first argument must be a command");
    jfr_buffer_free(&list);
    return exit_status;
}

static void swap_first_two(char **argv)
{
    char *first = argv[1];
    argv[1] = argv[2];
    argv[2] = first;
}

static bool is_first(int argc, char **argv, const char *word)
{
    return argc > 1 && strcmp(argv[1], word) == 0;
}

int main(int argc, char **argv)
{
    /* The JDK's jfr has these two as commands. */
    static char help_option[] = "--help", version_option[] = "--version";
    if (is_first(argc, argv, "help"))
        argv[1] = help_option;
    else if (is_first(argc, argv, "version"))
        argv[1] = version_option;
    /* An option that every command takes may come before it. */
    if (argc > 2 && argv[2][0] != '-' &&
        (is_first(argc, argv, "--help") || is_first(argc, argv, "--quiet") ||
         is_first(argc, argv, "-q")))
        swap_first_two(argv);
    if (argc > 1 && argv[1][0] != '-')
        return run_command(argc - 1, argv + 1);
    return run_without_command(argc, argv);
}
