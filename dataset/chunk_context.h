/* What every scan learns of each chunk: its JVM, its settings and the agent's self-check. Finding
 * those few events takes a pass over all records. So a visitor whose work makes such a pass anyway
 * may hand them over, and the scan makes its own only if none has. */
#ifndef JFRKIT_DATASET_CHUNK_CONTEXT_H
#define JFRKIT_DATASET_CHUNK_CONTEXT_H

#include "base/text.h"
#include "base/vec.h"
#include "dataset/self_check.h"
#include "reader/stretches.h"

#include <jfrkit/dataset.h>

/* From jdk.JVMInformation. Zeroed where the recording has none. */
typedef struct {
    int64_t pid, start_ms;
    char name[96], version[256];
} jvm_identity;

/* The JDK records "NAME (VERSION) for PLATFORM ...", and profilers the version alone. */
static inline jfr_string jvm_version_number(const jvm_identity *jvm)
{
    const char *description = jvm->version;
    const char *open = strstr(description, " (");
    return open ? (jfr_string){open + 2, strcspn(open + 2, ")")} : jfr_string_of(description);
}

typedef struct {
    jvm_identity jvm;
    JFR_VEC(jfr_setting) settings;
    self_check check;
    int64_t from_ns, to_ns;     /* The self-check counts within this range. */
    bool is_complete;           /* Set by whoever has handed over every such event. */
    jfr_stretch_list stretches; /* From such a pass, for the visitors after it to skip. */
} chunk_context;

/* Every jfr_dataset_chunk that a visitor gets is the first member of one of these. */
typedef struct {
    jfr_dataset_chunk view;
    chunk_context context;
} scanned_chunk;

static inline chunk_context *chunk_context_of(const jfr_dataset_chunk *chunk)
{
    return &((scanned_chunk *)chunk)->context;
}

/* For a visitor that wants few of the chunk's events. */
static inline jfr_stretch_skipper chunk_skipper(const jfr_dataset_chunk *chunk,
                                                const jfr_query *query)
{
    return jfr_skipper_of(&chunk_context_of(chunk)->stretches, query, chunk->events);
}

enum {
    CONTEXT_EVENT_COUNT = 5
};

/* The names of the event types to hand over. */
extern const char *const context_event_names[CONTEXT_EVENT_COUNT];

/* Takes an event of one of those types. False when memory runs out. */
bool chunk_context_add(chunk_context *context, const jfr_event *event);

/* For a visitor that makes the pass with a query of its own. Selects those types under the tag,
 * which a later selection of one of them overrides. */
jfr_status chunk_context_select(jfr_query *query, const jfr_schema *schema, uint32_t tag,
                                jfr_error *err);

/* Takes the event of such a row. False when memory runs out. */
bool chunk_context_add_row(const jfr_dataset_chunk *chunk, const jfr_row *row);

/* Makes the pass, unless the context is complete. With counts, which has the number of the chunk's
 * events at each type's index, the pass ends at the last that it needs; counts may be NULL. */
jfr_status chunk_context_find(const jfr_dataset_chunk *chunk, const uint64_t *counts,
                              jfr_error *err);

void chunk_context_free(chunk_context *context); /* Leaves it zeroed. */

#endif
