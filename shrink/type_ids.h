/* The ids of the types in the output. Zeroed means empty.
 *
 * The JDK caches constants from chunk to chunk by type id and id. So a run of chunks that does not
 * carry on from the last, such as another stream's, gets ids for its pool types that the file has
 * not had before. Event types keep their ids, which are values in jdk.ActiveSetting, unless a
 * merge has two types with one id. */
#ifndef JFRKIT_SHRINK_TYPE_IDS_H
#define JFRKIT_SHRINK_TYPE_IDS_H

#include "base/interner.h"

#include <jfrkit/reader.h>
#include <jfrkit/writer.h>

typedef struct {
    uint64_t layout_hash;
    jfr_writer_type id;
} run_type;

/* The pool types of one run. */
typedef struct {
    jfr_idmap by_source_id;
    JFR_VEC(run_type) list;
} run_types;

/* Whether the schema gives the run's ids the same meanings. */
bool run_types_fit(const run_types *run, const jfr_schema *schema);
void run_types_free(run_types *run); /* Leaves it empty. */

typedef struct {
    JFR_VEC(jfr_writer_type) by_index;  /* For the types of the latest schema. */
    jfr_interner events;                /* Of a merge: each one's id in the input, and name. */
    JFR_VEC(jfr_writer_type) event_ids; /* By the number in `events`. */
    jfr_idmap given;                    /* Every id so far, with its sort. */
    jfr_writer_type highest_id;
} type_id_table;

/* Fills by_index, and adds to the run. False when memory runs out. */
bool type_ids_assign(type_id_table *table, run_types *run, const jfr_schema *schema, bool is_merge);
void type_ids_free(type_id_table *table);

#endif
