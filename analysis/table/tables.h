/* The tables of one run: each event type's columns and output. */
#ifndef JFRKIT_ANALYSIS_TABLE_TABLES_H
#define JFRKIT_ANALYSIS_TABLE_TABLES_H

#include "analysis/table/table.h"

typedef struct {
    column_set columns; /* Those that are shown, and then the one to sort by. */
    size_t shown_count;
    column_set key; /* The one to sort by, alone. */
    jfr_output *output;
    jfr_buffer text;
    bool noted_extra_field;
} table;

typedef struct {
    const table_options *options;
    const jfr_listener *listener;
    cell_style style;
    jfr_output *output;
    const table_folder *folder;

    jfr_interner event_names, file_names;
    JFR_VEC(table *) list; /* In the order of event_names. */
    bool noted_too_many;
} table_set;

/* With either an output or a folder. */
static inline table_set tables_make(const table_options *options, const jfr_listener *listener,
                                    jfr_output *output, const table_folder *folder)
{
    return (table_set){options, listener, options->style, output, .folder = folder};
}

/* The table for events of this type, which is begun if they are the first. NULL, with JFR_OK, if
 * there are too many tables. file is for messages. */
jfr_status tables_find(table_set *tables, const jfr_type *type, const char *file, table **out,
                       jfr_error *err);

/* Opens a file in the folder, under a name that is safe and not yet taken. */
jfr_status tables_open_file(table_set *tables, const char *name, jfr_output **out, jfr_error *err);

void tables_free(table_set *tables);

#endif
