/* Choosing events as the JDK's `jfr` tool does. A filter is a list of patterns with commas between
 * them. A pattern matches a whole name, case and all; * stands for any text, ? for one character.
 */
#ifndef JFRKIT_DATASET_EVENT_FILTER_H
#define JFRKIT_DATASET_EVENT_FILTER_H

#include "base/interner.h"

#include <jfrkit/reader.h>

/* For thread names, or any other. */
bool filter_matches_name(const char *filter, jfr_string name);

/* By the full name (jdk.ThreadPark) or its last part (ThreadPark), as declared or as of JDK 11. */
bool filter_matches_event(const char *filter, const jfr_type *type);

/* By any of its categories, or the initials of one that has several words (OS, JVM). */
bool filter_matches_category(const char *filter, const jfr_type *type);

/* Takes the next pattern off the front of a filter, without the spaces around it. */
bool filter_next_pattern(const char **filter, jfr_string *pattern);

/* The type's categories from the outermost, counted from 0. NULL past the last. */
const char *event_category(const jfr_type *type, size_t index);

/* An event type must pass both; NULL lets all through. */
typedef struct {
    const char *events, *categories;
} event_filter;

bool event_filter_selects(const event_filter *filter, const jfr_type *type);

/* The names that filters can match in the schemas so far. Zeroed means empty. */
typedef struct {
    jfr_interner events, categories;
} filter_names;

/* False when memory runs out. */
bool filter_names_add(filter_names *names, const jfr_schema *schema);
void filter_names_free(filter_names *names);

/* A note for each pattern that matches none of the names, with the nearest one. `what` is their
 * sort, such as "event type". */
void filter_note_unmatched(const jfr_listener *listener, const char *filter,
                           const jfr_interner *names, const char *what);

#endif
