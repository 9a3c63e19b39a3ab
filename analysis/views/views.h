/* Views: the queries in queries/, and any event type. docs/querying.md describes them.
 *
 * A view's file begins with its title as a comment, and then with lines such as "-- group: jvm":
 *
 *     group    jvm, environment or application
 *     layout   form, for a line to each column; otherwise it is a table
 *     with     a file in with/, whose WITH clause goes before the query
 *     needs    what a recording needs for it, beside the events being turned on
 *
 * A column's name ends in its unit (see units in format.c). A first column named jvm is left out of
 * the text where there is one JVM. */
#ifndef JFRKIT_ANALYSIS_VIEWS_VIEWS_H
#define JFRKIT_ANALYSIS_VIEWS_VIEWS_H

#include "analysis/sql/results.h"

typedef struct {
    const char *name; /* A view, an event type, "all-views" or "all-events". */
    text_layout layout;
    bool shows_sql;
} view_options;

/* The names of the views, by group, for the help. */
void put_view_names(jfr_buffer *out);

/* Before the scan. JFR_INVALID for a name that is neither a view's nor could be an event type's. */
jfr_status views_declare(sql_engine *engine, const view_options *options, jfr_error *err);

jfr_status views_write(sql_engine *engine, const view_options *options,
                       const results_options *results, jfr_output *output, jfr_error *err);

#endif
