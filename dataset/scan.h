/* Takes every chunk of a list of inputs through visitors: in parallel for the work, in input order
 * for the results. It expands directories, reports damage, and counts a repeated chunk once. */
#ifndef JFRKIT_DATASET_SCAN_H
#define JFRKIT_DATASET_SCAN_H

#include "base/diagnostics.h"
#include "dataset/streams.h"

typedef struct {
    const char *path; /* A file, a directory, or "-". */
    /* If not NULL, the input's whole content, and path only names it. */
    const void *data;
    size_t size;
} scan_input;

typedef struct {
    const scan_input *inputs;
    size_t input_count;
    unsigned jobs; /* At least 1. */
    bool keep_duplicates;
    message_sink messages;
} scan_options;

typedef struct {
    const jfr_chunk *chunk; /* Loaded, and valid until the result is released. */
    /* Use these, not jfr_chunk_events(): of a chunk met before in a shorter form, only the rest. */
    jfr_events events;
    size_t input;    /* Its index in scan_options.inputs. */
    size_t file;     /* Counts the files of all inputs. */
    uint32_t stream; /* An index into the stream table. Known in merge, not in work. */
    /* Workers that have no chunk of their own, and could help with this one. */
    unsigned spare_jobs;
} scan_chunk;

typedef struct {
    /* On any worker, at the same time as other calls. worker is below the number of jobs, and names
     * state that no other call is using. The result may be dropped unmerged. May be NULL. */
    jfr_status (*work)(void *context, const scan_chunk *chunk, unsigned worker, void **result,
                       jfr_error *err);
    /* One at a time, in input order. JFR_END ends the scan early without an error. */
    jfr_status (*merge)(void *context, const scan_chunk *chunk, void *result, jfr_error *err);
    /* For every result that is not NULL, merged or not, on any worker. May be NULL. */
    void (*release)(void *context, void *result);
    void *context;
} scan_visitor;

/* Damage, and files that cannot be read, become MESSAGE_DAMAGE and the scan goes on. It fails when
 * a visitor does, when a named input does not exist, or when no chunk at all could be read.
 * streams is filled as the scan goes, its processes at the end. The caller zeroes and frees it. */
jfr_status scan_run(const scan_options *options, const scan_visitor *visitors, size_t visitor_count,
                    stream_table *streams, jfr_error *err);

#endif
