/* Keeps a thread's time in the agent's handlers to a tenth of its own time: the CPU time that it
 * uses, and its waits for locks. A thread past that backs off. It multiplies the interval of each
 * costly kind of sample by a factor, and the engine weighs the samples to match.
 *
 * All of it concerns the calling thread, and is signal-safe. */
#ifndef JFRKIT_AGENT_ENGINE_CEILING_H
#define JFRKIT_AGENT_ENGINE_CEILING_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CEILING_CPU,
    CEILING_WALL,
    CEILING_ALLOC,
    CEILING_LOCK,
    CEILING_NATIVEMEM,
    CEILING_KINDS,
} ceiling_kind;

/* A power of two; 1 unless the thread has backed off. */
uint32_t ceiling_factor(ceiling_kind kind);

/* An interval in bytes, which may be 0, under the factor. */
int64_t ceiling_scale_bytes(ceiling_kind kind, int64_t interval_bytes);

typedef struct {
    int64_t began;
    bool is_cpu_time;
} ceiling_timing;

/* These go around the taking of a sample. `now` is agent_now(). The factor may change at the end.
 */
ceiling_timing ceiling_begin(int64_t now);
void ceiling_end(ceiling_kind kind, ceiling_timing timing);

void ceiling_add_lock_wait(int64_t duration_ns);

#endif
