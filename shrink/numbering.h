/* The ids of the constants in one stream's chunks. The most used get the shortest. An id never
 * gets a second meaning, which the JDK would not notice; a constant that comes again usually gets
 * its id again. Zeroed means empty. */
#ifndef JFRKIT_SHRINK_NUMBERING_H
#define JFRKIT_SHRINK_NUMBERING_H

#include "shrink/batch.h"

typedef struct {
    uint64_t check, id;
} remembered_id;

typedef struct {
    jfr_idmap index;
    JFR_VEC(remembered_id) ids;
} id_generation;

/* Bounded, by forgetting what the recent generation has not met. */
typedef struct {
    id_generation recent, older;
} id_memory;

typedef struct {
    id_memory by_fingerprint, by_source_id;
    uint64_t last_id;
} pool_numbering;

typedef struct {
    jfr_idmap pool_by_type_id;
    JFR_VEC(pool_numbering) pools;
} constant_numbering;

/* Sets the ids of constants of one type. False when memory runs out. */
bool numbering_assign(constant_numbering *numbering, uint64_t type_id, batch_constant **constants,
                      size_t count);
void numbering_free(constant_numbering *numbering); /* Leaves it empty. */

#endif
