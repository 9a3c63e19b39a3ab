/* The data inside our own pages. A page guards each part with a checksum that no fuzzer would
 * guess, so the input is the parts themselves, with PART_MARK between them. */
#include "fuzz/jobs.h"
#include "fuzz/target.h"
#include "page/page.h"
#include "page/parts.h"

#define PART_MARK "\xffPART"

static void put_page(jfr_buffer *page, const uint8_t *data, size_t size)
{
    static part_packer packer;
    jfr_buffer part = {0};
    jfr_buffer_put_text(page, "<meta name=\"jfrkit-page\" content=\"1\">");
    for (size_t at = 0; at < size; at += part.size + strlen(PART_MARK)) {
        const uint8_t *mark = memmem(data + at, size - at, PART_MARK, strlen(PART_MARK));
        part.size = 0;
        jfr_buffer_put(&part, data + at, mark ? (size_t)(mark - data) - at : size - at);
        pack_part(&packer, &part, page);
    }
    jfr_buffer_free(&part);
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
