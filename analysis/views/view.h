/* One view, ready to run. */
#ifndef JFRKIT_ANALYSIS_VIEWS_VIEW_H
#define JFRKIT_ANALYSIS_VIEWS_VIEW_H

#include "analysis/sql/event_types.h"
#include "analysis/sql/sql.h"

extern const sql_file view_files[];

typedef struct {
    const char *name;
    jfr_string title, group, needs;
    bool is_form;
    jfr_buffer sql;
} view;

/* The caller frees sql, which may have failed. */
view view_of_file(const sql_file *file);
view view_of_event_type(const event_type *type);

/* What to declare, with the type's name after it, for the view of an event type. */
extern const char EVENT_VIEW_WORDS[];

#endif
