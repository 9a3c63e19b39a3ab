#include "page/page.h"
#include "page/page_reader.h"
#include "page/parts.h"

#include <ctype.h>

enum {
    VERSION_SEARCH_BYTES = 1024,
    VERSION_DIGITS = 6,
    FREE_FRAMES = 1 << 28,
    FRAMES_PER_BYTE = 2048,
};

/* The version of the payload, or 0 if the text is not one of our pages. */
static unsigned stored_version(jfr_string text)
{
    static const char mark[] = "<meta name=\"jfrkit-page\" content=\"";
    size_t size = JFR_MIN(text.size, VERSION_SEARCH_BYTES);
    const char *found = size > 0 ? memmem(text.data, size, mark, strlen(mark)) : NULL;
    if (!found)
        return 0;
    unsigned version = 0;
    size_t at = (size_t)(found - text.data) + strlen(mark);
    for (size_t end = JFR_MIN(size, at + VERSION_DIGITS);
         at < end && isdigit((unsigned char)text.data[at]); at++)
        version = 10 * version + (unsigned)(text.data[at] - '0');
    return version;
}

bool is_own_html(jfr_string text)
{
    return stored_version(text) != 0;
}

typedef struct {
    jfr_string rest;
    jfr_buffer data;
    size_t number; /* Of the current part, from 1. */
} part_source;

/* Reads the next part: a block of this kind, or with KIND_COUNT the head. */
static jfr_status read_part(page_reader *page, part_source *parts, profile_kind kind)
{
    parts->number++;
    JFR_TRY(unpack_next_part(&parts->rest, &parts->data));
    jfr_cursor in = jfr_cursor_over(parts->data.data, parts->data.size);
    if (kind == KIND_COUNT)
        read_head(page, &in);
    else
        read_block(page, kind, &in);
    if (page->model->failed)
        return JFR_NOMEM;
    return in.failed ? JFR_CORRUPT : JFR_OK;
}

static jfr_status read_parts(page_reader *page, part_source *parts)
{
    JFR_TRY(read_part(page, parts, KIND_COUNT));
    for (size_t index = 0; index < page->series_count; index++) {
        for (uint64_t left = page->series[index].block_count; left > 0; left--)
            JFR_TRY(read_part(page, parts, page->series[index].kind));
    }
    return JFR_OK;
}

jfr_status read_own_html(profile *model, jfr_string text, const char *name,
                         const jfr_listener *listener, jfr_error *err)
{
    unsigned version = stored_version(text);
    if (version == 0)
        return jfr_fail(err, JFR_UNSUPPORTED, "%s: not a page that jfr2flame wrote", name);
    if (version > PAGE_VERSION)
        return jfr_fail(err, JFR_UNSUPPORTED,
                        "%s: the page is of version %u, and this release reads up to version %d",
                        name, version, PAGE_VERSION);
    page_reader page = {.model = model,
                        .name = name,
                        .listener = listener,
                        .frames_allowed = FREE_FRAMES + (uint64_t)text.size * FRAMES_PER_BYTE};
    part_source parts = {.rest = text};
    jfr_status status = read_parts(&page, &parts);
    jfr_buffer_free(&parts.data);
    jfr_idmap_free(&page.locations);
    jfr_idmap_free(&page.threads);
    if (status == JFR_OK)
        return JFR_OK;
    if (status == JFR_NOMEM)
        return jfr_fail_nomem(err);
    if (page.is_too_large)
        return jfr_fail(err, JFR_LIMIT, "%s: its stacks hold over %d frames per byte of the page",
                        name, FRAMES_PER_BYTE);
    return jfr_fail(err, status, "%s: part %zu of the page's data is %s", name, parts.number,
                    status == JFR_TRUNCATED ? "cut short or missing" : "damaged");
}
