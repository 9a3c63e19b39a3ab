/* The state that the steps of write_html() share. */
#ifndef JFRKIT_PAGE_PAGE_WRITER_H
#define JFRKIT_PAGE_PAGE_WRITER_H

#include "page/page.h"
#include "page/sections.h"
#include "profile/time_cells.h"

#include <stdatomic.h>

/* One worker's memory for making blocks, on cache lines of its own. */
typedef struct {
    _Alignas(64) uint32_t *number_of; /* By frame: its number in this block from 1, or 0. */
    jfr_buffer numbered;              /* The frames that have one, as profile_frame. */
    jfr_buffer stack, shapes, frames, samples, block;
    section_packer packer;
} block_scratch;

typedef struct {
    jfr_buffer *elements;
    size_t count;
    unsigned fields; /* SERIES_ bits. */
} stored_blocks;

typedef struct {
    const profile *model;
    const page_options *options;
    int64_t origin_ns; /* The start of time bucket 1. */
    /* Only what a sample uses is stored, so a page holds no name that a filter took out. */
    atomic_bool *location_used, *thread_used;
    uint32_t *label_numbers;      /* By set of the model: its number in the page from 1, or 0. */
    JFR_VEC(uint32_t) label_sets; /* The reverse. */
    stored_blocks blocks[KIND_COUNT];
    block_scratch *scratch;
    unsigned jobs;
} page_writer;

/* Call it first. False when memory runs out. */
bool number_label_sets(page_writer *page);
void put_label_section(jfr_buffer *out, const page_writer *page);

/* Fills page->blocks[kind], and marks the locations and threads in them. False when memory runs
 * out. */
bool write_blocks(page_writer *page, profile_kind kind);
void block_scratch_free(block_scratch *scratch);

/* Each appends elements. Call them after write_blocks(). */
void write_front_sections(const page_writer *page, jfr_buffer *out);
void write_series_section(const page_writer *page, profile_kind kind, jfr_buffer *out);
void write_last_sections(const page_writer *page, jfr_buffer *out);

/* The page around its sections, as embed.cmake put it together. */
extern const unsigned char page_template[];
extern const size_t page_template_size;

#endif
