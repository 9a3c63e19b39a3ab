#include "page/sections.h"

#include "base/base64.h"

#include <libdeflate.h>

static const char opening_tag[] = "<script type=\"application/gzip\"";
static const char tag_attribute[] = " data-section=\"";
static const char closing_tag[] = "</script>\n";

enum {
    COMPRESSION_LEVEL = 1,
    GZIP_SIZE_FIELD_BYTES = 4,
    DEFLATE_BEST_RATIO = 1032,
};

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
    jfr_put_base64(element, packed, size);
    jfr_buffer_put_text(element, closing_tag);
}

void section_packer_free(section_packer *packer)
{
    libdeflate_free_compressor(packer->compressor);
    jfr_buffer_free(&packer->packed);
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
    jfr_decode_base64(&packed, section->base64.data, section->base64.size);
    jfr_status status = packed.failed ? JFR_NOMEM : gunzip(&packed, data);
    jfr_buffer_free(&packed);
    return status;
}
