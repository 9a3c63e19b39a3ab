/* Base64, as in RFC 4648. */
#ifndef JFRKIT_BASE_BASE64_H
#define JFRKIT_BASE_BASE64_H

#include "base/buffer.h"

void jfr_put_base64(jfr_buffer *out, const uint8_t *from, size_t size);

/* Passes over padding, line breaks and anything else that is no digit. */
void jfr_decode_base64(jfr_buffer *out, const char *from, size_t size);

#endif
