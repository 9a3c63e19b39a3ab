/* The state that the steps of read_own_html() share. A step that meets nonsense fails its cursor,
 * and one that runs out of memory sets model->failed. */
#ifndef JFRKIT_PAGE_PAGE_READER_H
#define JFRKIT_PAGE_PAGE_READER_H

#include "base/diagnostics.h"
#include "page/payload.h"

typedef struct {
    profile *model;
    const char *name;
    const jfr_listener *listener;
    bool is_diff, is_too_large;
    uint64_t frames_allowed; /* In the stacks that are yet to come. */
    int64_t origin_ns, bucket_ns;
    uint32_t first_process, process_count; /* The page's, within model->processes. */
    jfr_idmap locations, threads;          /* From the page's numbers to the model's. */
    struct {
        profile_kind kind;
        uint64_t block_count;
    } series[KIND_COUNT];
    size_t series_count;
} page_reader;

void read_head(page_reader *page, jfr_cursor *in);
void read_block(page_reader *page, profile_kind kind, jfr_cursor *in);

#endif
