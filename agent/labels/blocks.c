#include "agent/labels/blocks.h"

#include "agent/os/guard.h"
#include "agent/os/tasks.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    NUMBER_BITS = 16,
    BUCKET_COUNT = 1 << 14,
    BUCKET_SIZE = 8, /* A cache line. */
};

_Static_assert(sizeof(label_block) == 2048 && LABEL_BLOCK_COUNT == 1 << NUMBER_BITS, "");

/* Each entry is 0, or an owner above the number of its block. Only the owner adds or removes it,
 * and entries never move, so a thread always finds its own without a lock. */
typedef struct {
    label_block blocks[LABEL_BLOCK_COUNT];
    _Atomic uint64_t buckets[BUCKET_COUNT][BUCKET_SIZE];
    uint16_t free_numbers[LABEL_BLOCK_COUNT];
} block_store;

static block_store *_Atomic store;
static pthread_key_t exit_key;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int free_count, used_count;

/* A carrier keeps the block of its last virtual thread for the next, which saves the lock. */
static SIGNAL_SAFE_LOCAL struct {
    bool has_spare, is_watched;
    uint16_t spare;
} own;

static uint64_t owner_of(int64_t virtual_thread, pid_t tid)
{
    uint64_t owner = virtual_thread ? (uint64_t)virtual_thread * 2 : (uint64_t)tid * 2 + 1;
    return owner << NUMBER_BITS;
}

/* Ids are given out in order, and so spread evenly as they are. */
static _Atomic uint64_t *bucket_of(uint64_t owner)
{
    return store->buckets[(owner >> (NUMBER_BITS + 1)) % BUCKET_COUNT];
}

static _Atomic uint64_t *find_entry(uint64_t owner, uint16_t *number)
{
    _Atomic uint64_t *bucket = bucket_of(owner);
    for (int at = 0; at < BUCKET_SIZE; at++) {
        uint64_t entry = atomic_load_explicit(&bucket[at], memory_order_acquire);
        *number = (uint16_t)entry;
        if (entry - *number == owner)
            return &bucket[at];
    }
    return NULL;
}

static void free_number(uint16_t number)
{
    pthread_mutex_lock(&lock);
    store->free_numbers[free_count++] = number;
    pthread_mutex_unlock(&lock);
}

static void watch_this_thread(void)
{
    if (!own.is_watched)
        own.is_watched = pthread_setspecific(exit_key, &exit_key) == 0;
}

static void give_back(uint16_t number)
{
    if (own.has_spare)
        free_number(own.spare);
    own.has_spare = true;
    own.spare = number;
    watch_this_thread();
}

static int take_number(void)
{
    if (own.has_spare) {
        own.has_spare = false;
        return own.spare;
    }
    pthread_mutex_lock(&lock);
    int number = free_count                       ? store->free_numbers[--free_count]
                 : used_count < LABEL_BLOCK_COUNT ? used_count++
                                                  : -1;
    pthread_mutex_unlock(&lock);
    return number;
}

static int add_entry(uint64_t owner)
{
    int number = take_number();
    if (number < 0)
        return -1;
    atomic_store_explicit(&store->blocks[number].length, 0, memory_order_relaxed);
    _Atomic uint64_t *bucket = bucket_of(owner);
    for (int at = 0; at < BUCKET_SIZE; at++) {
        uint64_t none = 0;
        if (!atomic_load_explicit(&bucket[at], memory_order_relaxed) &&
            atomic_compare_exchange_strong(&bucket[at], &none, owner | (uint64_t)number))
            return number;
    }
    give_back((uint16_t)number);
    return -1;
}

static int block_of(uint64_t owner, int64_t java_id)
{
    uint16_t found;
    int number = find_entry(owner, &found) ? found : add_entry(owner);
    if (number >= 0)
        store->blocks[number].java_id = java_id;
    return number;
}

static void release(uint64_t owner)
{
    uint16_t number;
    _Atomic uint64_t *entry = find_entry(owner, &number);
    if (!entry)
        return;
    store->blocks[number].java_id = 0;
    atomic_store_explicit(entry, 0, memory_order_release);
    give_back(number);
}

static void on_exit_of_thread(void *unused)
{
    (void)unused;
    release(owner_of(0, task_self()));
    if (own.has_spare)
        free_number(own.spare);
    own.has_spare = own.is_watched = false;
}

/* Only the pages that are used take memory. */
static void map_store(void)
{
    if (pthread_key_create(&exit_key, on_exit_of_thread) != 0)
        return;
    void *memory = mmap(NULL, sizeof *store, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return;
    madvise(memory, sizeof *store, MADV_NOHUGEPAGE);
    store = memory;
}

label_block *label_blocks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_store);
    return store ? store->blocks : NULL;
}

int label_block_of_platform_thread(int64_t java_id)
{
    watch_this_thread();
    return own.is_watched ? block_of(owner_of(0, task_self()), java_id) : -1;
}

int label_block_of_virtual_thread(int64_t java_id)
{
    return block_of(owner_of(java_id, 0), java_id);
}

void label_block_release_virtual(int64_t java_id)
{
    release(owner_of(java_id, 0));
}

const label_block *label_block_find(int64_t virtual_thread, pid_t tid)
{
    uint16_t number;
    return store && find_entry(owner_of(virtual_thread, tid), &number) ? &store->blocks[number]
                                                                       : NULL;
}

void label_blocks_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
