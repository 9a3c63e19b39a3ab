/* The ids of the chunk's methods. Nearly all of a CPU profile's bytes are frames, and most frames
 * are of a few methods. Those get a second constant, under one of the ids that take a single byte.
 * For the recording thread. */
#ifndef JFRKIT_AGENT_RECORDING_METHOD_IDS_H
#define JFRKIT_AGENT_RECORDING_METHOD_IDS_H

#include "base/idmap.h"
#include "base/vec.h"

#include <jfrkit/writer.h>

/* The first three are ids. */
typedef struct {
    uint32_t type, name, descriptor;
    int32_t modifiers;
} agent_method_values;

typedef struct {
    uint32_t id;
    uint32_t uses; /* In frames that were written. */
    agent_method_values values;
} agent_method_slot;

/* Zeroed means empty, with no short ids to give. */
typedef struct {
    JFR_VEC(agent_method_slot) slots;
    jfr_idmap slots_by_id;
    jfr_idmap short_ids; /* By a hash of the values. They hold in every chunk. */
    uint32_t reserved, given;
    uint32_t price; /* In uses. */
} agent_method_ids;

/* Before the writer's first method. The interval is that between samples. */
void agent_method_ids_reserve(agent_method_ids *ids, jfr_writer *writer, int64_t interval_ns);

/* Voids the slots. */
void agent_method_ids_begin_chunk(agent_method_ids *ids);

/* JFR_ABSENT when memory runs out. */
uint32_t agent_method_slot_for(agent_method_ids *ids, jfr_writer *writer,
                               agent_method_values values);

/* The id to write in a frame. */
uint32_t agent_method_ids_use(agent_method_ids *ids, jfr_writer *writer, uint32_t slot);

void agent_method_ids_free(agent_method_ids *ids);

#endif
