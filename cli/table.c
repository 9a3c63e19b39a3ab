#include "analysis/table/table.h"
#include "analysis/reports.h"
#include "base/text.h"
#include "cli/support/queries.h"

typedef struct {
    const char *path;
    cli_words inputs;
    cli_output_set outputs;
} output_folder;

static jfr_status open_in_folder(void *context, const char *file_name, jfr_output **out,
                                 jfr_error *err)
{
    output_folder *folder = context;
    if (folder->outputs.count == 0)
        JFR_TRY(cli_make_directory(folder->path, err));
    jfr_buffer path = {0};
    jfr_buffer_printf(&path, "%s/%s", folder->path, file_name);
    jfr_status status = JFR_OK;
    if (path.failed || !jfr_vec_reserve(&folder->outputs, folder->outputs.count + 1))
        status = jfr_fail_nomem(err);
    else
        status =
            cli_output_open(out, jfr_buffer_text(&path), folder->inputs, (cli_output_opts){0}, err);
    if (status == JFR_OK)
        folder->outputs.items[folder->outputs.count++] = *out;
    jfr_buffer_free(&path);
    return status;
}

static int write_folder(const char *path, cli_words inputs, const report_settings *settings,
                        const table_options *table)
{
    output_folder folder = {.path = path, .inputs = inputs};
    jfr_error err;
    jfr_dataset *dataset;
    jfr_status status = cli_dataset_open(&dataset, settings->input, inputs, &err);
    if (status == JFR_OK)
        status = write_all_tables(dataset, table, &(table_folder){open_in_folder, &folder}, &err);
    jfr_dataset_close(dataset);
    return console_finish(cli_output_set_close(&folder.outputs, status, &err), &err);
}

static jfr_status write_report(jfr_dataset *dataset, const void *options, jfr_output *output,
                               jfr_error *err)
{
    return write_table(dataset, options, output, err);
}

static const char *find_misuse(const table_options *table, const char *folder, const char *out)
{
    if (!folder && !table->filter.events)
        return "name an event type with --event, or a directory with --all";
    if (folder && (table->fields || table->sort || table->has_limit || out))
        return "--all does not go with --fields, --sort, --limit or --out";
    if (!table->style.is_json && cli_output_is_named(out, ".json"))
        return "a table is CSV or JSON Lines: name it .csv, .tsv or .jsonl, or use `jfrkit sql "
               "--json`";
    if (table->ascending && !table->sort)
        return "--ascending needs --sort";
    return NULL;
}

int table_command(int argc, char **argv)
{
    report_settings settings = {0};
    table_options table = {0};
    const char *folder = NULL;
    int64_t limit = -1, sort_memory = 0;
    const cli_option options[] = {
        OPTION_TEXT("event", 0, "NAME", &table.filter.events,
                    "The event type, by its simple or full name; with --all, a filter as in print"),
        OPTION_TEXT("events", 0, "NAME", &table.filter.events, NULL),
        OPTION_TEXT("all", 0, "DIR", &folder,
                    "Write a table for each event type, and one of their stacks, into DIR"),
        OPTION_FLAG("jsonl", 0, &table.style.is_json, "Write JSON Lines, not CSV"),
        OPTION_TEXT("fields", 0, "LIST", &table.fields,
                    "Only these columns, such as duration,eventThread.osName,stackTrace"),
        OPTION_TEXT("sort", 0, "FIELD", &table.sort, "Sort by this field, the greatest first"),
        OPTION_FLAG("ascending", 0, &table.ascending, "Sort the least first"),
        OPTION_SIZE("sort-memory", 0, "SIZE", &sort_memory,
                    "Sort more than this through a temporary file (default: 32m)"),
        OPTION_COUNT("limit", 0, "N", &limit, "Write only the first N rows"),
        FORMULA_GUARD_OPTION(&table.style.keeps_formulas),
        TIME_RANGE_OPTIONS(&settings.input),
        REPORT_OPTIONS(&settings),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit table",
        .usage = "--event NAME [options] INPUT...\n--all DIR [options] INPUT...",
        .summary = "Writes one flat row for each event, as CSV or JSON Lines. Times are in UTC, "
                   "and a number's unit is in its column's name.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit table --event GCPhasePause --sort duration --limit 10 app.jfr\n"
                    "  jfrkit table --all tables recordings/\n",
    };
    cli_words inputs;
    int exit_status;
    if (!cli_parse(&command, argc, argv, &inputs, &exit_status))
        return exit_status;
    table.style.is_json |=
        cli_output_is_named(settings.out, ".jsonl") || cli_output_is_named(settings.out, ".ndjson");
    table.style.has_tabs = cli_output_is_named(settings.out, ".tsv");
    table.style.is_for_terminal = !folder && cli_output_is_terminal(settings.out);
    table.has_limit = limit >= 0;
    table.limit = (uint64_t)limit;
    table.sort_memory_bytes = (size_t)sort_memory;
    const char *misuse = find_misuse(&table, folder, settings.out);
    if (misuse)
        return console_usage_error("%s", misuse);
    return folder ? write_folder(folder, inputs, &settings, &table)
                  : cli_write_report(inputs, &settings, write_report, &table);
}
