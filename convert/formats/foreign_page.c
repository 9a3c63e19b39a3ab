/* Such a page lists its frames depth first, one call to a line. Up to release 2.10 that is
 *     f(level,left,width,type,'name')
 * From 3.0 on, names stand in a list, each led by the length that it shares with the one before:
 *     f(key,level,left,width)   anywhere
 *     u(key,width)              above the last frame
 *     n(key,width)              beside it
 * A key is a name's index times 8 plus a type, and a missing width is that of the last frame. */
#include "convert/formats/foreign_page.h"

#include "convert/formats/text_frames.h"
#include "convert/formats/text_lines.h"
#include "profile/names.h"

#include <ctype.h>

enum {
    MAX_ARGUMENTS = 8,
    /* A page stores each frame once and the model each stack, so a small page can stand for very
     * many. Real ones give 2 to 10 frames of stacks per byte. */
    MAX_FRAMES_PER_BYTE = 256,
    EARLY_ROOT_TYPE = 4,
};

typedef struct {
    int64_t numbers[MAX_ARGUMENTS];
    size_t count;
    bool has_name;
} call;

typedef struct {
    text_stack stack;
    jfr_arena memory;
    JFR_VEC(jfr_string) names;
    jfr_idmap texts; /* From a key to the stack's number for it: a long name may come often. */
    JFR_VEC(int64_t) unclaimed; /* By level: what a frame's callees have not yet taken of it. */
    jfr_buffer string, label;
    int64_t level, width;
    uint64_t frames_allowed;
    bool has_early_types, is_too_large;
} page;

static uint16_t take_hex(jfr_string *text, size_t digits)
{
    unsigned value = 0;
    for (; digits > 0 && text->size > 0 && isxdigit((uint8_t)*text->data); digits--, text->size--) {
        int digit = tolower((uint8_t)*text->data++);
        value = value * 16 + (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return (uint16_t)value;
}

/* A JavaScript string in single quotes, as UTF-8. */
static bool take_string(jfr_string *text, jfr_buffer *out)
{
    out->size = 0;
    if (!skip_text(text, "'"))
        return false;
    uint16_t pending = 0;
    while (!skip_text(text, "'")) {
        if (skip_text(text, "\\u")) {
            jfr_buffer_put_utf16(out, take_hex(text, 4), &pending);
        } else if (skip_text(text, "\\x")) {
            jfr_buffer_put_utf16(out, take_hex(text, 2), &pending);
        } else if (skip_text(text, "\\n") || skip_text(text, "\\r") || skip_text(text, "\\t")) {
            jfr_buffer_put_utf16(out, ' ', &pending);
        } else {
            skip_text(text, "\\");
            if (text->size == 0)
                return false;
            size_t size = 1;
            while (size < text->size && text->data[size] != '\'' && text->data[size] != '\\')
                size++;
            jfr_buffer_end_utf16(out, &pending);
            jfr_buffer_put_java_utf8(out, text->data, size);
            *text = (jfr_string){text->data + size, text->size - size};
        }
    }
    jfr_buffer_end_utf16(out, &pending);
    return true;
}

static bool take_number(jfr_string *text, int64_t *number)
{
    size_t digits = 0;
    for (*number = 0; digits < text->size && isdigit((uint8_t)text->data[digits]); digits++) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, text->data[digits] - '0', number))
            return false;
    }
    *text = (jfr_string){text->data + digits, text->size - digits};
    return digits > 0;
}

/* What follows the opening parenthesis. A name goes to p->string. */
static bool parse_call(page *p, jfr_string text, call *parsed)
{
    *parsed = (call){0};
    do {
        if (jfr_string_starts_with(text, "'")) {
            parsed->has_name = true;
            if (!take_string(&text, &p->string))
                return false;
        } else if (parsed->count == MAX_ARGUMENTS ||
                   !take_number(&text, &parsed->numbers[parsed->count++])) {
            return false;
        }
    } while (skip_text(&text, ","));
    return skip_text(&text, ")");
}

/* The bytes that JavaScript's substring(0, units) would take. */
static size_t bytes_of_utf16_units(jfr_string text, size_t units)
{
    size_t at = 0;
    for (size_t taken = 0; at < text.size && taken < units;) {
        uint8_t lead = (uint8_t)text.data[at];
        at += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
        taken += lead < 0xf0 ? 1 : 2;
    }
    return JFR_MIN(at, text.size);
}

static bool read_name(page *p, jfr_string line)
{
    if (!take_string(&line, &p->string) || p->string.size == 0)
        return false;
    p->label.size = 0;
    size_t own_from = p->names.count > 0;
    if (own_from) {
        if (p->string.data[0] < ' ' || p->string.data[0] > 0x7f)
            return false;
        jfr_string last = p->names.items[p->names.count - 1];
        jfr_buffer_put(&p->label, last.data, bytes_of_utf16_units(last, p->string.data[0] - ' '));
    }
    jfr_buffer_put(&p->label, p->string.data + own_from, p->string.size - own_from);
    jfr_string name = jfr_buffer_string(&p->label);
    name.data = jfr_arena_copy(&p->memory, name.data, name.size);
    p->stack.model->failed |= !name.data || !jfr_vec_push(&p->names, name);
    return true;
}

/* Ends the open frames from this level up. Level 0 is the root, which is not part of a stack. */
static void close_frames(page *p, size_t level)
{
    while (p->unclaimed.count > level) {
        int64_t own = p->unclaimed.items[--p->unclaimed.count];
        if (p->unclaimed.count == 0)
            text_stack_push(&p->stack, text_stack_add_text(&p->stack, jfr_string_of("[no stack]")));
        size_t depth = p->stack.path.count;
        if (own > 0 && depth > 0) {
            p->is_too_large |= depth > p->frames_allowed;
            p->frames_allowed -= JFR_MIN(depth, p->frames_allowed);
            if (!p->is_too_large)
                text_stack_add_sample(&p->stack, own);
        }
        p->stack.path.count -= depth > 0;
    }
}

/* Takes the frame's width from its caller. False if the page contradicts itself. */
static bool open_frame(page *p, int64_t type)
{
    size_t level = (size_t)p->level;
    if (level > p->unclaimed.count || (level == 0 && p->unclaimed.count > 0) ||
        (level > 0 && p->width > p->unclaimed.items[level - 1]))
        return false;
    close_frames(p, level);
    p->stack.model->failed |= !jfr_vec_push(&p->unclaimed, p->width);
    if (level == 0)
        p->has_early_types = type == EARLY_ROOT_TYPE;
    else
        p->unclaimed.items[level - 1] -= p->width;
    return true;
}

static uint32_t add_text(page *p, jfr_string name, int64_t type)
{
    static const frame_type early_types[] = {FRAME_COMPILED, FRAME_INLINED, FRAME_KERNEL};
    if (p->has_early_types)
        type = type < (int64_t)JFR_COUNT_OF(early_types) ? early_types[type] : FRAME_PLAIN;
    p->label.size = 0;
    jfr_buffer_put_string(&p->label, name);
    jfr_buffer_put_text(&p->label, frame_type_suffix((frame_type)JFR_MIN(type, FRAME_PLAIN)));
    return text_stack_add_text(&p->stack, jfr_buffer_string(&p->label));
}

static uint32_t text_of_key(page *p, uint64_t key)
{
    uint32_t text = jfr_idmap_get(&p->texts, key);
    if (text == JFR_ABSENT) {
        text = add_text(p, p->names.items[key >> FRAME_TYPE_BITS], key & FRAME_TYPE_MASK);
        p->stack.model->failed |= text == JFR_ABSENT || !jfr_idmap_put(&p->texts, key, text);
    }
    return text;
}

static bool read_named_frame(page *p, const call *c)
{
    p->level = c->numbers[0];
    p->width = c->numbers[2];
    if (c->count < 4 || !open_frame(p, c->numbers[3]))
        return false;
    if (p->level > 0)
        text_stack_push(&p->stack, add_text(p, jfr_buffer_string(&p->string), c->numbers[3]));
    return true;
}

static bool read_frame(page *p, char function, jfr_string arguments)
{
    call c;
    if (!parse_call(p, arguments, &c))
        return false;
    if (c.has_name)
        return read_named_frame(p, &c);
    int64_t width = c.numbers[function == 'f' ? 3 : 1], key = c.numbers[0];
    p->width = width ? width : p->width;
    p->level = function == 'f' ? c.numbers[1] : p->level + (function == 'u');
    if ((size_t)key >> FRAME_TYPE_BITS >= p->names.count || !open_frame(p, key & FRAME_TYPE_MASK))
        return false;
    if (p->level > 0)
        text_stack_push(&p->stack, text_of_key(p, (uint64_t)key));
    return true;
}

static bool is_frame_call(jfr_string line)
{
    return line.size > 2 && (line.data[0] == 'f' || line.data[0] == 'u' || line.data[0] == 'n') &&
           line.data[1] == '(' && isdigit((uint8_t)line.data[2]);
}

/* Gives the number of the line at which the list of frames broke off, or 0 if it is whole. */
static size_t read_lines(page *p, jfr_string text)
{
    bool in_names = false;
    size_t number = 1;
    for (; text.size > 0 && !p->stack.model->failed; number++) {
        jfr_string line = trim_blanks(take_line(&text));
        if (in_names && !jfr_string_starts_with(line, "]")) {
            if (line.size > 0 && !read_name(p, line))
                break;
        } else if (is_frame_call(line)) {
            if (!read_frame(p, line.data[0], (jfr_string){line.data + 2, line.size - 2}))
                break;
        } else if (p->unclaimed.count == 0) {
            in_names = jfr_string_is(line, "const cpool = [");
        } else if (line.size > 0 && !jfr_string_starts_with(line, "d=")) {
            bool is_end = jfr_string_is(line, "search();") || jfr_string_is(line, "render();");
            return is_end ? 0 : number;
        }
    }
    return number;
}

static void note_special_page(jfr_string text, const char *name, const jfr_listener *listener)
{
    if (jfr_string_contains(text, " reverse = true;") ||
        jfr_string_contains(text, " inverted = true;"))
        diagnose_note(
            listener, "inverted-input",
            "%s is drawn top down; if it was made reversed, its stacks are read leaf first", name);
    if (jfr_string_contains(text, "\nd="))
        diagnose_note(listener, "diff-page", "%s is a diff; only its new profile is read", name);
}

jfr_status read_foreign_page(profile *model, jfr_string text, const char *name,
                             const jfr_listener *listener, jfr_error *err)
{
    page p = {.stack.model = model, .frames_allowed = (uint64_t)text.size * MAX_FRAMES_PER_BYTE};
    size_t bad_line = read_lines(&p, text);
    bool has_frames = p.unclaimed.count > 0;
    /* After a break, what the open frames have left belongs to callees that are lost. */
    if (!bad_line)
        close_frames(&p, 0);
    model->failed |= p.string.failed || p.label.failed;
    text_stack_free(&p.stack);
    jfr_arena_free(&p.memory);
    jfr_vec_free(&p.names);
    jfr_idmap_free(&p.texts);
    jfr_vec_free(&p.unclaimed);
    jfr_buffer_free(&p.string);
    jfr_buffer_free(&p.label);
    if (model->failed)
        return jfr_fail_nomem(err);
    if (p.is_too_large)
        return jfr_fail(err, JFR_LIMIT, "%s: its stacks hold over %d frames per byte of the page",
                        name, MAX_FRAMES_PER_BYTE);
    if (!has_frames)
        return jfr_fail(err, JFR_NOT_JFR,
                        "%s: this HTML page holds no flame graph by jfr2flame or async-profiler",
                        name);
    if (bad_line)
        diagnose_damage(
            listener, "damaged-page", name,
            "%s: the page is cut or damaged at line %zu; the frames from there on are lost", name,
            bad_line);
    note_special_page(text, name, listener);
    return JFR_OK;
}
