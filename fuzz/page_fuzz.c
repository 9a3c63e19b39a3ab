/* The data inside our own pages. A page guards each part with a checksum that no fuzzer would
 * guess, so the input is the parts themselves, with PART_MARK between them. */
#include "fuzz/profiles.h"
#include "fuzz/target.h"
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
    profile *model = profile_new();
    REQUIRE(model && !page.failed && is_own_html(jfr_buffer_string(&page)));
    jfr_error err;
    jfr_status status = read_own_html(model, jfr_buffer_string(&page), "input", &err);
    jfr_buffer_free(&page);
    use_up_profile(model, status, size);
    return 0;
}
