/* Choosing events as the JDK's `jfr` tool does. A filter is a list of patterns with commas between
 * them. A pattern matches a whole name, case and all; * stands for any text, ? for one character.
 */
#ifndef JFRKIT_DATASET_EVENT_FILTER_H
#define JFRKIT_DATASET_EVENT_FILTER_H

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

#endif
