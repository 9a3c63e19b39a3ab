/* The first pass over the inputs: what has to be known before the first chunk is written. */
#ifndef JFRKIT_SHRINK_PRESCAN_H
#define JFRKIT_SHRINK_PRESCAN_H

#include "dataset/dataset.h"
#include "dataset/event_filter.h"
#include "shrink/filters.h"
#include "shrink/sizes.h"

/* Zeroed means empty. */
typedef struct {
    /* Names of the event types that have events, and of those that a jdk.ActiveSetting names.
     * Every chunk declares them all, for the sake of the rule at next_metadata_id() in emit.c. */
    jfr_interner active_types, named_types;
    jfr_idmap latest_dumps; /* The time of each process's last dump of old objects, in ns. */
    /* Ids of stack traces that a lock event uses in a chunk that lacks them. JDK 8 and 11 leave
     * them in the chunk where the wait began, and jfrconv finds them there. */
    jfr_idmap borrowed_stacks;
    /* What the filters could match. Empty without filters. */
    filter_names declared;
    jfr_interner thread_names;
    size_sum metadata, undeclared;
    int64_t earliest_ns;
    bool is_merge; /* Of recordings with different clocks, which must become one. */
} prescan_result;

jfr_status prescan_run(prescan_result *prescan, jfr_dataset *dataset,
                       const jfr_shrink_opts *filters, jfr_error *err);
void prescan_free(prescan_result *prescan);

static inline bool prescan_has(const jfr_interner *names, const jfr_type *type)
{
    const char *name = jfr_type_name(type);
    return jfr_interner_find(names, name, strlen(name)) != JFR_ABSENT;
}

/* False when memory runs out. */
static inline bool prescan_add(jfr_interner *names, const jfr_type *type)
{
    const char *name = jfr_type_name(type);
    return jfr_intern(names, name, strlen(name)) != JFR_ABSENT;
}

#endif
