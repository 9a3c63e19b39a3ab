#include "page/sections.h"

#include <libdeflate.h>

static const char opening_tag[] = "<script type=\"application/gzip\"";
static const char tag_attribute[] = " data-section=\"";
static const char closing_tag[] = "</script>\n";
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum {
    COMPRESSION_LEVEL = 1,
    GZIP_SIZE_FIELD_BYTES = 4,
    DEFLATE_BEST_RATIO = 1032,
};

static void put_four_digits(uint8_t *to, uint32_t bits)
{
    to[0] = (uint8_t)digits[bits >> 18];
    to[1] = (uint8_t)digits[bits >> 12 & 63];
    to[2] = (uint8_t)digits[bits >> 6 & 63];
    to[3] = (uint8_t)digits[bits & 63];
}

static void put_base64(jfr_buffer *out, const uint8_t *from, size_t size)
{
    size_t text_size = (size + 2) / 3 * 4;
    uint8_t *to = jfr_buffer_reserve(out, text_size + sizeof closing_tag);
    if (!to)
        return;
    for (; size >= 3; size -= 3, from += 3, to += 4)
        put_four_digits(to, (uint32_t)(from[0] << 16 | from[1] << 8 | from[2]));
    if (size > 0) {
        put_four_digits(to, (uint32_t)(from[0] << 16 | (size == 2 ? from[1] << 8 : 0)));
        memset(to + size + 1, '=', 3 - size);
    }
    out->size += text_size;
}

void pack_section(section_packer *packer, jfr_string tag, const jfr_buffer *data,
                  jfr_buffer *element)
{
    if (!packer->compressor)
        packer->compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    size_t room = libdeflate_gzip_compress_bound(packer->compressor, data->size);
    uint8_t *packed = jfr_buffer_reserve(&packer->packed, room);
    if (!packer->compressor || !packed || data->failed || data->size > UINT32_MAX) {
        element->failed = true;
        return;
    }
    size_t size =
        libdeflate_gzip_compress(packer->compressor, data->data, data->size, packed, room);
    jfr_buffer_printf(element, "%s%s%.*s\">", opening_tag, tag_attribute, JFR_STRING_ARGS(tag));
    put_base64(element, packed, size);
    jfr_buffer_put_text(element, closing_tag);
}

void section_packer_free(section_packer *packer)
{
    libdeflate_free_compressor(packer->compressor);
    jfr_buffer_free(&packer->packed);
}

/* Passes over padding and line breaks. Anything worse fails the checksum. */
static void take_base64(jfr_buffer *out, const char *from, size_t size)
{
    uint8_t *to = jfr_buffer_reserve(out, size);
    if (!to)
        return;
    int8_t value_of[UINT8_MAX + 1];
    memset(value_of, -1, sizeof value_of);
    for (int8_t value = 0; digits[value]; value++)
        value_of[(uint8_t)digits[value]] = value;
    uint32_t bits = 0, bit_count = 0;
    for (size_t at = 0; at < size; at++) {
        if (value_of[(uint8_t)from[at]] < 0)
            continue;
        bits = bits << 6 | (uint32_t)value_of[(uint8_t)from[at]];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            to[out->size++] = (uint8_t)(bits >> bit_count);
        }
    }
}

static jfr_status gunzip(const jfr_buffer *packed, jfr_buffer *data)
{
    if (packed->size < GZIP_SIZE_FIELD_BYTES)
        return JFR_CORRUPT;
    size_t size = 0;
    for (size_t at = 1; at <= GZIP_SIZE_FIELD_BYTES; at++)
        size = size << 8 | packed->data[packed->size - at];
    if (size / DEFLATE_BEST_RATIO > packed->size)
        return JFR_CORRUPT;
    data->size = 0;
    struct libdeflate_decompressor *decompressor =
        jfr_buffer_reserve(data, size) ? libdeflate_alloc_decompressor() : NULL;
    if (!decompressor)
        return JFR_NOMEM;
    enum libdeflate_result result = libdeflate_gzip_decompress(
        decompressor, packed->data, packed->size, data->data, size, NULL);
    libdeflate_free_decompressor(decompressor);
    if (result != LIBDEFLATE_SUCCESS)
        return JFR_CORRUPT;
    data->size = size;
    return JFR_OK;
}

bool next_section(jfr_string *text, packed_section *section)
{
    const char *text_end = text->data + text->size;
    const char *found = memmem(text->data, text->size, opening_tag, strlen(opening_tag));
    const char *start = found ? memchr(found, '>', (size_t)(text_end - found)) : NULL;
    const char *end = start ? memchr(start, '<', (size_t)(text_end - start)) : NULL;
    if (!end)
        return false;
    found += strlen(opening_tag);
    jfr_string rest = {found, (size_t)(start - found)};
    size_t skipped = strlen(tag_attribute);
    section->tag = jfr_string_starts_with(rest, tag_attribute) && rest.size > skipped
                       ? (jfr_string){rest.data + skipped, rest.size - skipped - 1}
                       : jfr_string_of("");
    section->base64 = (jfr_string){start + 1, (size_t)(end - start - 1)};
    *text = (jfr_string){end, (size_t)(text_end - end)};
    return true;
}

jfr_status unpack_section(const packed_section *section, jfr_buffer *data)
{
    jfr_buffer packed = {0};
    take_base64(&packed, section->base64.data, section->base64.size);
    jfr_status status = packed.failed ? JFR_NOMEM : gunzip(&packed, data);
    jfr_buffer_free(&packed);
    return status;
}
