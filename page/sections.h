/* Binary data inside a page. Each section is one gzip member, in base64, in a script element that
 * browsers do not run, with a tag that says what it holds. Sections are independent, so that they
 * can be made on several threads, and a reader can pass over those that it does not know. */
#ifndef JFRKIT_PAGE_SECTIONS_H
#define JFRKIT_PAGE_SECTIONS_H

#include "base/text.h"

/* For one thread. Zeroed means ready. */
typedef struct {
    struct libdeflate_compressor *compressor;
    jfr_buffer packed;
} section_packer;

/* Appends the element that holds `data`. Any failure, data's own too, sets element->failed. */
void pack_section(section_packer *packer, jfr_string tag, const jfr_buffer *data,
                  jfr_buffer *element);
void section_packer_free(section_packer *packer);

typedef struct {
    jfr_string tag; /* Empty in a page of version 1. */
    jfr_string base64;
} packed_section;

/* Finds the next whole section in *text, and moves *text past it. */
bool next_section(jfr_string *text, packed_section *section);

/* Replaces `data`. JFR_CORRUPT if the checksum is wrong, or JFR_NOMEM. */
jfr_status unpack_section(const packed_section *section, jfr_buffer *data);

#endif
