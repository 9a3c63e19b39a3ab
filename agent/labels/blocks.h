/* The labels that threads have open, in memory that Java writes and a signal handler can read.
 *
 * A platform thread keeps a block from its first label until it ends. A virtual thread has one only
 * while a label is open. Blocks are reused and never unmapped, so reading one is always safe. */
#ifndef JFRKIT_AGENT_LABELS_BLOCKS_H
#define JFRKIT_AGENT_LABELS_BLOCKS_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* java/jfrkit/Block.java has the same layout. A change needs a new LABELS_VERSION. */
enum {
    LABELS_VERSION = 1,
    LABEL_BLOCK_COUNT = 1 << 16,
    LABELS_MAX_LENGTH = 1019,
    LABELS_OVERFLOWED = 0xffff,
};

typedef struct {
    int64_t java_id; /* Of the thread that has it. */
    _Atomic uint16_t length;
    uint16_t text[LABELS_MAX_LENGTH]; /* See labels.h. */
} label_block;

/* All LABEL_BLOCK_COUNT of them, or NULL if they cannot be mapped. */
label_block *label_blocks(void);

/* The number of the calling thread's block, which it is given if it has none; or -1. */
int label_block_of_platform_thread(int64_t java_id);
int label_block_of_virtual_thread(int64_t java_id);
void label_block_release_virtual(int64_t java_id);

/* The block of a virtual thread, or if that is 0 of a platform thread; or NULL. Signal-safe. */
const label_block *label_block_find(int64_t virtual_thread, pid_t tid);

void label_blocks_after_fork(void);

#endif
