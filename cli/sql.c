#include "analysis/sql/mistakes.h"
#include "cli/support/queries.h"

#include <unistd.h>

static jfr_status declare_query(void *query, sql_engine *engine, jfr_error *err)
{
    return sql_declare(engine, query, err);
}

static jfr_status write_query(void *query, sql_engine *engine, const results_options *options,
                              jfr_output *output, jfr_error *err)
{
    sqlite3_stmt *statement;
    JFR_TRY(sql_prepare(engine, query, &statement, err));
    note_missing_data(engine, console_listener());
    jfr_status status = write_results(engine, statement, options, output, NULL, err);
    sqlite3_finalize(statement);
    return status;
}

/* A query has a space or a parenthesis in it, and is not the name of a file. */
static bool is_query(const char *word)
{
    return strpbrk(word, " \t\n(*") && access(word, F_OK) != 0;
}

int sql_command(int argc, char **argv)
{
    query_settings settings = {0};
    const cli_option options[] = {QUERY_OPTIONS(&settings), {0}};
    const cli_command command = {
        .name = "jfrkit sql",
        .usage = "[options] QUERY INPUT...\n[options] INPUT...",
        .summary =
            "Runs one SELECT, in SQLite's dialect. Each event type is a table, beside samples, "
            "frames and jvms. Without a query it lists the tables and their columns.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit sql 'SELECT name, percentile(duration_ns, 99) FROM GCPhasePause\n"
                    "              GROUP BY name' app.jfr\n"
                    "  jfrkit sql --csv \"SELECT app_frame(stackId), sum(total) FROM samples\n"
                    "              WHERE kind = 'alloc' GROUP BY 1 ORDER BY 2 DESC LIMIT 10\" "
                    "recordings/\n",
    };
    /* A query that begins with a comment would pass for an option. */
    for (int at = 1; at < argc; at++) {
        if (strncmp(argv[at], "-- ", 3) == 0)
            argv[at] += strcspn(argv[at], "\n");
    }
    cli_words words;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &words, &exit_status))
        return exit_status;
    const char *query = LIST_TABLES_QUERY;
    if (words.count > 0 && (is_query(words.items[0]) || !*words.items[0])) {
        query = words.items[0];
        words = (cli_words){words.items + 1, words.count - 1};
        if (words.count == 0)
            return console_usage_error("name an input after the query");
    } else if (words.count > 1 && is_query(words.items[words.count - 1])) {
        return console_usage_error("the query comes before the inputs");
    } else if (words.count == 0) {
        diagnose_note(console_listener(), "no-input",
                      "name a recording to see its event types as well");
    }
    return cli_run_queries(words, &settings,
                           &(query_steps){declare_query, write_query, (void *)query});
}
