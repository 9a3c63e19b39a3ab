/* The stacks that a stackId stands for: those of the samples, and after them those of events. This
 * is also the table `frames`, and the functions that take a stackId. */
#ifndef JFRKIT_ANALYSIS_SQL_STACKS_H
#define JFRKIT_ANALYSIS_SQL_STACKS_H

#include "analysis/sql/virtual_table.h"
#include "analysis/table/batch.h"
#include "profile/profile.h"

/* Zeroed means empty. */
typedef struct {
    sql_table frames;
    const profile *of_samples;  /* Or NULL. */
    profile *of_events;         /* Or NULL. */
    JFR_VEC(size_t) first_rows; /* In `frames`, by stackId. */
    size_t latest_id;
    uint8_t
        *origins[2]; /* By each model's locations: whether it is the application's, once asked. */
    jfr_buffer scratch;
    int64_t copied_id; /* The latest that was read: each row of `frames` asks for its stack. */
    profile_stack copied;
    jfr_buffer copied_frames;
} stack_store;

/* Gives each stack's number, 0 for an empty one, which the caller frees. NULL when memory runs out.
 */
uint32_t *stack_store_add(stack_store *store, const stack_array *stacks);

/* The stackId of such a number. It holds once the samples are set. */
static inline int64_t stack_id_of_event(const stack_store *store, uint32_t number)
{
    return (int64_t)number + (store->of_samples ? profile_stack_count(store->of_samples) : 0);
}

/* These give NULL for an unknown id. Their text lies in scratch, which must be empty. */
sql_value stack_frame_at(stack_store *store, int64_t id, int64_t depth, jfr_buffer *scratch);
sql_value stack_text(stack_store *store, int64_t id, int64_t max_depth, jfr_buffer *scratch);

/* About what the events' stacks take. */
size_t stack_store_bytes(const stack_store *store);

/* Once all stacks are there. Without has_rows it only has its columns. False when memory runs out.
 */
bool stack_store_make_frames(stack_store *store, bool has_rows);

int sql_add_stack_functions(sqlite3 *db, stack_store *store);

void stack_store_free(stack_store *store);

#endif
