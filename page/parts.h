/* Binary data inside a page: each part is one gzip member, in base64, in a script element that
 * browsers do not run. Parts are independent, so that they can be made on several threads. */
#ifndef JFRKIT_PAGE_PARTS_H
#define JFRKIT_PAGE_PARTS_H

#include "base/text.h"

/* For one thread. Zeroed means ready. */
typedef struct {
    struct libdeflate_compressor *compressor;
    jfr_buffer packed;
} part_packer;

/* Appends the element that holds `data`. Any failure, data's own too, sets element->failed. */
void pack_part(part_packer *packer, const jfr_buffer *data, jfr_buffer *element);
void part_packer_free(part_packer *packer);

/* Replaces `data` with the next part in *text, and moves *text past it. JFR_TRUNCATED if there is
 * none, JFR_CORRUPT if its checksum is wrong, or JFR_NOMEM. */
jfr_status unpack_next_part(jfr_string *text, jfr_buffer *data);

#endif
