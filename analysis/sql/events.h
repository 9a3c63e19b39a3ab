/* Gathers the event tables that a run's queries name, as a visitor of the scan. */
#ifndef JFRKIT_ANALYSIS_SQL_EVENTS_H
#define JFRKIT_ANALYSIS_SQL_EVENTS_H

#include "analysis/sql/event_table.h"
#include "analysis/sql/event_types.h"

#include <stdatomic.h>

typedef struct {
    const query_set *queries;
    stack_store *stacks;
    size_t memory_bytes;
    bool keeps_configuration;
    const jfr_dataset *dataset;

    event_types types;
    JFR_VEC(event_table *) tables;
    jfr_idmap table_indexes;
    JFR_VEC(uint32_t *) stack_numbers;
    atomic_size_t used_bytes;
    atomic_bool is_over_limit;
} event_store;

jfr_visitor event_store_visitor(event_store *store, const jfr_dataset *dataset);

/* After the scan: tells each batch its process, and each type its count. */
void event_store_end_scan(event_store *store);

/* Adds the named tables that have no events, and the columns that the recordings lack, and makes
 * them all known to SQLite. */
jfr_status event_store_publish(event_store *store, sqlite3 *db, jfr_error *err);

/* Or NULL. */
const event_table *event_store_table(const event_store *store, const event_type *type,
                                     bool is_sums);

void event_store_free(event_store *store);

#endif
