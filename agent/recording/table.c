#include "agent/recording/table.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    FIRST_BUCKETS = 256
};

bool agent_table_init(agent_table *table, size_t max_bytes, void (*release_entry)(agent_entry *))
{
    *table = (agent_table){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .buckets = calloc(FIRST_BUCKETS, sizeof(agent_entry *)),
        .mask = FIRST_BUCKETS - 1,
        .max_bytes = max_bytes,
        .release_entry = release_entry,
    };
    return table->buckets != NULL;
}

static void free_chain(agent_table *table, agent_entry *entry)
{
    for (agent_entry *next; entry; entry = next) {
        next = entry->next;
        if (table->release_entry)
            table->release_entry(entry);
        free(entry);
    }
}

void agent_table_free(agent_table *table)
{
    for (size_t at = 0; table->buckets && at <= table->mask; at++)
        free_chain(table, table->buckets[at]);
    free(table->buckets);
    table->buckets = NULL;
}

void *agent_entry_new(uint64_t key, size_t bytes)
{
    agent_entry *entry = bytes <= UINT32_MAX ? malloc(bytes) : NULL;
    if (entry)
        *entry = (agent_entry){.key = key, .references = 1, .bytes = (uint32_t)bytes, .used = true};
    return entry;
}

static agent_entry *look_up(const agent_table *table, uint64_t key)
{
    agent_entry *entry = table->buckets[jfr_hash_u64(key, 0) & table->mask];
    while (entry && (entry->key != key || entry->replaced))
        entry = entry->next;
    return entry;
}

void *agent_table_find_locked(agent_table *table, uint64_t key)
{
    agent_entry *entry = look_up(table, key);
    if (entry) {
        entry->used = true;
        agent_entry_retain(entry);
    }
    return entry;
}

void *agent_table_find(agent_table *table, uint64_t key)
{
    pthread_mutex_lock(&table->lock);
    void *entry = agent_table_find_locked(table, key);
    pthread_mutex_unlock(&table->lock);
    return entry;
}

static void link_entry(agent_entry **buckets, size_t mask, agent_entry *entry)
{
    agent_entry **bucket = &buckets[jfr_hash_u64(entry->key, 0) & mask];
    entry->next = *bucket;
    *bucket = entry;
}

/* Without memory the chains just get longer. */
static void grow(agent_table *table)
{
    size_t mask = 2 * table->mask + 1;
    agent_entry **buckets = calloc(mask + 1, sizeof *buckets);
    if (!buckets)
        return;
    for (size_t at = 0; at <= table->mask; at++) {
        for (agent_entry *entry = table->buckets[at], *next; entry; entry = next) {
            next = entry->next;
            link_entry(buckets, mask, entry);
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->mask = mask;
}

void *agent_table_put(agent_table *table, void *block)
{
    agent_entry *entry = block;
    if (!entry)
        return NULL;
    pthread_mutex_lock(&table->lock);
    bool fits = table->bytes + entry->bytes <= table->max_bytes;
    if (fits) {
        agent_entry *former = look_up(table, entry->key);
        if (former)
            former->replaced = true;
        if (++table->count > table->mask)
            grow(table);
        link_entry(table->buckets, table->mask, entry);
        table->bytes += entry->bytes;
    }
    pthread_mutex_unlock(&table->lock);
    if (fits)
        return entry;
    free_chain(table, entry);
    return NULL;
}

static bool stays(agent_entry *entry, agent_sweep what, bool (*spare)(const agent_entry *))
{
    bool used = entry->used && !entry->replaced && what == AGENT_SWEEP_IDLE;
    entry->used = spare && !entry->replaced && spare(entry);
    return used || entry->used || atomic_load_explicit(&entry->references, memory_order_acquire);
}

void agent_table_sweep(agent_table *table, agent_sweep what, bool (*spare)(const agent_entry *))
{
    enum {
        BUCKETS_PER_TURN = 256 /* So that no application thread waits long. */
    };
    for (size_t at = 0, buckets = 1; at < buckets;) {
        agent_entry *gone = NULL;
        pthread_mutex_lock(&table->lock);
        buckets = table->mask + 1;
        for (size_t end = at + BUCKETS_PER_TURN; at < end; at++) {
            for (agent_entry **link = &table->buckets[at], *entry; (entry = *link);) {
                if (stays(entry, what, spare)) {
                    link = &entry->next;
                    continue;
                }
                *link = entry->next;
                entry->next = gone;
                gone = entry;
                table->count--;
                table->bytes -= entry->bytes;
            }
        }
        pthread_mutex_unlock(&table->lock);
        free_chain(table, gone);
    }
}
