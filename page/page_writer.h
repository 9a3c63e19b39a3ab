/* The state that the steps of write_html() share. */
#ifndef JFRKIT_PAGE_PAGE_WRITER_H
#define JFRKIT_PAGE_PAGE_WRITER_H

#include "page/page.h"
#include "page/parts.h"

#include <stdatomic.h>

/* One worker's memory for making blocks, on cache lines of its own. */
typedef struct {
    _Alignas(64) uint32_t *label_of; /* By frame: its number in this block from 1, or 0. */
    jfr_buffer labelled;             /* The frames that have one, as profile_frame. */
    jfr_buffer shapes, labels, samples, block;
    part_packer packer;
} block_scratch;

typedef struct {
    jfr_buffer *elements;
    size_t count;
} stored_blocks;

typedef struct {
    const profile *model;
    const page_options *options;
    int64_t origin_ns; /* The start of time bucket 1. */
    /* Only what a sample uses is stored, so a page holds no name that a filter took out. */
    atomic_bool *location_used, *thread_used;
    stored_blocks blocks[KIND_COUNT];
    block_scratch *scratch;
    unsigned jobs;
} page_writer;

/* Fills page->blocks[kind], and marks the locations and threads in them. False when memory runs
 * out. */
bool write_blocks(page_writer *page, profile_kind kind);
void block_scratch_free(block_scratch *scratch);

/* Appends the first part, which describes the others. Call it last. */
void write_head(const page_writer *page, jfr_buffer *element);

/* The page around its parts, from page/, as embed.cmake put it together. */
extern const unsigned char page_template[];
extern const size_t page_template_size;

#endif
