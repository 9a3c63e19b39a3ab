/* Tuning the allocator, which only a program may do. */
#ifndef JFRKIT_CLI_HEAP_H
#define JFRKIT_CLI_HEAP_H

/* For a short run, page faults are a fifth of the time. This has the start of the heap in huge
 * pages, and keeps freed memory for use again. Call it first. */
void prepare_heap(void);

#endif
