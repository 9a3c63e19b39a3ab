/* The data inside our own pages. A page guards each section with a checksum that no fuzzer would
 * guess, so the input is the sections themselves, with SECTION_MARK between them. An input that
 * begins with '#' is of version 2, and each of its sections begins with "#TAG\n". */
#include "fuzz/jobs.h"
#include "fuzz/target.h"
#include "page/page.h"
#include "page/sections.h"

#define SECTION_MARK "\xffPART"

static void put_section(jfr_buffer *page, const char *from, size_t size, bool is_tagged)
{
    static section_packer packer;
    const char *line_end = is_tagged && size > 0 ? memchr(from + 1, '\n', size - 1) : NULL;
    size_t skipped = line_end ? (size_t)(line_end + 1 - from) : 0;
    jfr_buffer data = {0};
    jfr_buffer_put(&data, from + skipped, size - skipped);
    pack_section(&packer, line_end ? (jfr_string){from + 1, skipped - 2} : jfr_string_of(""), &data,
                 page);
    jfr_buffer_free(&data);
}

static void put_page(jfr_buffer *page, const uint8_t *data, size_t size)
{
    bool is_tagged = size > 0 && data[0] == '#';
    jfr_buffer_printf(page, "<meta name=\"jfrkit-page\" content=\"%d\">", 1 + is_tagged);
    for (size_t at = 0, length; at < size; at += length + strlen(SECTION_MARK)) {
        const uint8_t *mark = memmem(data + at, size - at, SECTION_MARK, strlen(SECTION_MARK));
        length = mark ? (size_t)(mark - data) - at : size - at;
        put_section(page, (const char *)data + at, length, is_tagged);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    jfr_buffer page = {0};
    put_page(&page, data, size);
    REQUIRE(!page.failed && is_own_html(jfr_buffer_string(&page)));
    job_run(conversion_at(size), page.data, page.size, "/dev/null");
    jfr_buffer_free(&page);
    return 0;
}
