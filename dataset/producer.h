/* Which program wrote a chunk. */
#ifndef JFRKIT_DATASET_PRODUCER_H
#define JFRKIT_DATASET_PRODUCER_H

#include <jfrkit/reader.h>

typedef enum {
    PRODUCER_JDK,
    PRODUCER_ASYNC_PROFILER,
    PRODUCER_DATADOG,
    PRODUCER_JFRKIT,
    PRODUCER_COUNT,
} producer_kind;

producer_kind producer_of(const jfr_schema *schema);
const char *producer_name(producer_kind producer);

#define PRODUCER_BIT(producer) (1u << (producer))

#endif
