#include "analysis/views/views.h"
#include "base/file_names.h"
#include "cli/support/queries.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_CELL_HEIGHT = 10
};

static jfr_status declare(void *options, sql_engine *engine, jfr_error *err)
{
    return views_declare(engine, options, err);
}

static jfr_status write_views(void *options, sql_engine *engine, const results_options *results,
                              jfr_output *output, jfr_error *err)
{
    return views_write(engine, options, results, output, err);
}

static jfr_status read_truncation(const char *text, void *cuts_beginning, jfr_error *err)
{
    *(bool *)cuts_beginning = strcmp(text, "beginning") == 0;
    return *(bool *)cuts_beginning || strcmp(text, "end") == 0
               ? JFR_OK
               : jfr_fail(err, JFR_INVALID, "expected beginning or end");
}

/* 0, for no limit, unless the output is a terminal. */
static size_t terminal_width(const char *out)
{
    struct winsize size;
    return !out && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int view_command(int argc, char **argv)
{
    query_settings settings = {
        .engine = {.keeps_configuration = true, .has_only_stored_samples = true}};
    view_options view = {0};
    int64_t width = -1, cell_height = DEFAULT_CELL_HEIGHT;
    const cli_option options[] = {
        OPTION_COUNT("width", 0, "N", &width,
                     "Cut text so that a table fits N characters (default: the terminal's width)"),
        OPTION("truncate", 0, "WHERE", read_truncation, bool, &view.layout.cuts_beginning,
               "Cut text at its beginning or its end (default: end)"),
        OPTION_COUNT("cell-height", 0, "N", &cell_height,
                     "Show up to N lines of a cell that has several (default: 10)"),
        OPTION_FLAG("verbose", 0, &view.shows_sql, "Show the view's SQL too"),
        QUERY_OPTIONS(&settings),
        {0},
    };
    jfr_buffer epilogue = {0};
    put_view_names(&epilogue);
    jfr_buffer_put_text(&epilogue, "Examples:\n"
                                   "  jfrkit view hot-methods app.jfr\n"
                                   "  jfrkit view --from -5m gc recordings/\n"
                                   "  jfrkit view --csv SocketRead app.jfr.gz\n");
    const cli_command command = {
        .name = "jfrkit view",
        .usage = "[options] VIEW INPUT...",
        .summary = "Shows a ready-made table, as the JDK's `jfr view` does. VIEW is a name below, "
                   "an event type, all-views or all-events.",
        .options = options,
        .epilogue = jfr_buffer_text(&epilogue),
    };
    cli_words words;
    int exit_status;
    bool goes_on = cli_parse(&command, argc, argv, &words, &exit_status);
    jfr_buffer_free(&epilogue);
    if (!goes_on)
        return exit_status;
    if (words.count < 2)
        return console_usage_error(
            "name a view and an input, as in: jfrkit view hot-methods app.jfr");
    if (has_recording_name(words.items[0]))
        return console_usage_error("name the view first, as in: jfrkit view hot-methods app.jfr");
    if (view.shows_sql && settings.csv)
        return console_usage_error("CSV has no place for the SQL of --verbose");
    view.name = words.items[0];
    view.layout.max_width = width >= 0 ? (size_t)width : terminal_width(settings.report.out);
    view.layout.max_cell_lines = (size_t)JFR_MAX(cell_height, 1);
    return cli_run_queries((cli_words){words.items + 1, words.count - 1}, &settings,
                           &(query_steps){declare, write_views, &view});
}
