/* Writes each batch as one chunk. */
#ifndef JFRKIT_SHRINK_EMIT_H
#define JFRKIT_SHRINK_EMIT_H

#include "base/output.h"
#include "shrink/numbering.h"
#include "shrink/type_ids.h"

enum {
    KEPT_RUNS = 8
};

/* Chunks of one stream, in which ids keep their meanings. Other streams' chunks may lie between. */
typedef struct {
    uint32_t stream;
    run_types types;
    constant_numbering numbering;
} chunk_run;

typedef struct {
    jfr_output *output;
    size_report *sizes;
    prescan_result *prescan; /* Only its names of types are changed, which workers do not read. */
    bool for_compression;

    jfr_writer *writer; /* For one schema in one run. */
    fingerprint schema_fingerprint;
    chunk_run runs[KEPT_RUNS]; /* The writer's first, then by how recent they are. */
    uint64_t source_metadata_id, metadata_id;
    type_id_table type_ids;
    jfr_idmap start_times;
} chunk_emitter;

static inline chunk_emitter emitter_make(jfr_output *output, size_report *sizes,
                                         prescan_result *prescan, bool for_compression)
{
    return (chunk_emitter){
        .output = output, .sizes = sizes, .prescan = prescan, .for_compression = for_compression};
}

/* JFR_END if the output has failed. */
jfr_status emit_batch(chunk_emitter *emitter, chunk_batch *batch, jfr_error *err);
void emitter_free(chunk_emitter *emitter);

#endif
