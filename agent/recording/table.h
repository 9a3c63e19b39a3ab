/* Copies that application threads share with the recording thread: names, threads, stack traces.
 * Entries never change, are counted by reference, and go when a sweep finds them unused. The lock
 * is held for look-ups alone: never across a call into the JVM or the kernel's file system. */
#ifndef JFRKIT_AGENT_RECORDING_TABLE_H
#define JFRKIT_AGENT_RECORDING_TABLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The start of a block from agent_entry_new. */
typedef struct agent_entry {
    struct agent_entry *next;
    uint64_t key;
    atomic_uint references;
    uint32_t bytes;
    bool used, replaced;
    uint32_t chunk, id; /* The recording thread's: its constant in that chunk. */
} agent_entry;

typedef struct {
    pthread_mutex_t lock;
    agent_entry **buckets;
    size_t mask, count;
    atomic_size_t bytes;
    size_t max_bytes;
    void (*release_entry)(agent_entry *entry); /* Before it is freed. May be NULL. */
} agent_table;

typedef enum {
    AGENT_SWEEP_IDLE, /* Those without a reference, and not looked up since the last sweep. */
    AGENT_SWEEP_ALL,  /* All without a reference. */
} agent_sweep;

bool agent_table_init(agent_table *table, size_t max_bytes, void (*release_entry)(agent_entry *));
void agent_table_free(agent_table *table);

/* NULL when memory runs out. Only the agent_entry is initialised. */
void *agent_entry_new(uint64_t key, size_t bytes);

static inline void agent_entry_retain(agent_entry *entry)
{
    atomic_fetch_add_explicit(&entry->references, 1, memory_order_relaxed);
}

/* Takes any kind of entry, or NULL. */
static inline void agent_entry_release(void *entry)
{
    if (entry)
        atomic_fetch_sub_explicit(&((agent_entry *)entry)->references, 1, memory_order_release);
}

/* These give an entry with a new reference, or NULL. */
void *agent_table_find(agent_table *table, uint64_t key);
void *agent_table_find_locked(agent_table *table, uint64_t key);

/* Takes the entry, which may be NULL, in place of any with its key. Fails if the table is full. */
void *agent_table_put(agent_table *table, void *entry);

/* `spare`, which may be NULL, is asked about each current entry, and makes it count as used. */
void agent_table_sweep(agent_table *table, agent_sweep what, bool (*spare)(const agent_entry *));

#endif
