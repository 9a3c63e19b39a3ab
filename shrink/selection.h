/* Which events the filters and the time range let through. */
#ifndef JFRKIT_SHRINK_SELECTION_H
#define JFRKIT_SHRINK_SELECTION_H

#include "shrink/prescan.h"

typedef struct {
    const jfr_shrink_opts *filters;
    const jfr_dataset *dataset;
    const prescan_result *prescan;
} event_selection;

bool selection_is_lossless(const event_selection *selection);

/* What must be asked of each event of one type in one chunk. */
typedef struct {
    bool drops_all, asks_each;
    bool asks_time, asks_dump, asks_thread;
    const jfr_field *thread; /* May be NULL. */
} event_test;

event_test selection_test_for(const event_selection *selection, const jfr_chunk *chunk,
                              const jfr_type *type);

/* thread_verdicts is a cache for one chunk, which starts zeroed and is freed by the caller. */
bool selection_keeps_event(const event_selection *selection, const event_test *test,
                           const jfr_event *event, jfr_idmap *thread_verdicts);

#endif
