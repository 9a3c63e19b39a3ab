/* What the commands that run SQL share. */
#ifndef JFRKIT_CLI_SUPPORT_QUERIES_H
#define JFRKIT_CLI_SUPPORT_QUERIES_H

#include "analysis/sql/results.h"
#include "cli/support/report.h"

/* Zero means default. */
typedef struct {
    report_settings report;
    bool csv, json, keeps_formulas;
    int64_t memory_bytes;
    sql_options engine; /* But for its memory. */
} query_settings;

#define QUERY_OPTIONS(settings)                                                                    \
    OPTION_FLAG("csv", 0, &(settings)->csv, "Write CSV"),                                          \
        OPTION_FLAG("json", 0, &(settings)->json, "Write JSON"),                                   \
        FORMULA_GUARD_OPTION(&(settings)->keeps_formulas),                                         \
        OPTION_SIZE("memory", 0, "SIZE", &(settings)->memory_bytes,                                \
                    "Allow this much for events, and as much for the query (default: 1g)"),        \
        TIME_RANGE_OPTIONS(&(settings)->report.input), REPORT_OPTIONS(&(settings)->report)

#define FORMULA_GUARD_OPTION(to)                                                                   \
    OPTION_FLAG("no-formula-guard", 0, to,                                                         \
                "Put no ' before CSV text that a spreadsheet would run as a formula")

/* Whether the name ends so, in any case, before any ending of compression. path may be NULL. */
bool cli_output_is_named(const char *path, const char *ending);

/* path is NULL for standard output. */
bool cli_output_is_terminal(const char *path);

typedef struct {
    jfr_status (*declare)(void *context, sql_engine *engine, jfr_error *err);
    jfr_status (*write)(void *context, sql_engine *engine, const results_options *options,
                        jfr_output *output, jfr_error *err);
    void *context;
} query_steps;

/* Gives the exit status. There may be no inputs. */
int cli_run_queries(cli_words inputs, const query_settings *settings, const query_steps *steps);

#endif
