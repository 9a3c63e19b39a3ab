#include "convert/formats/text_frames.h"

#include "profile/names.h"

#include <ctype.h>

frame_type take_type_suffix(jfr_string *name)
{
    for (frame_type type = 0; type < FRAME_PLAIN; type++) {
        const char *suffix = frame_type_suffix(type);
        if (*suffix && jfr_string_ends_with(*name, suffix)) {
            name->size -= strlen(suffix);
            return type;
        }
    }
    return FRAME_PLAIN;
}

/* What follows the last of these characters, or all of the text. */
static jfr_string last_part(jfr_string text, const char *separators)
{
    size_t at = text.size;
    while (at > 0 && !(text.data[at - 1] && strchr(separators, text.data[at - 1])))
        at--;
    return (jfr_string){text.data + at, text.size - at};
}

/* Cuts the marker and a positive number off the end, if they would be written back the same. */
static int64_t take_number(jfr_string *text, const char *marker, size_t max_digits)
{
    jfr_string before = *text;
    while (before.size > 0 && isdigit((uint8_t)before.data[before.size - 1]))
        before.size--;
    size_t digits = text->size - before.size;
    if (digits == 0 || digits > max_digits || text->data[before.size] == '0' ||
        !jfr_string_ends_with(before, marker))
        return 0;
    int64_t number = 0;
    for (size_t at = before.size; at < text->size; at++)
        number = number * 10 + (text->data[at] - '0');
    text->size = before.size - strlen(marker);
    return number;
}

static bool is_java_type(frame_type type)
{
    return type == FRAME_INTERPRETED || type == FRAME_COMPILED || type == FRAME_INLINED ||
           type == FRAME_C1;
}

static bool starts_in_upper_case(jfr_string text)
{
    return text.size > 0 && isupper((uint8_t)text.data[0]);
}

static bool is_hidden_class_number(jfr_string text)
{
    return text.size > 0 && isdigit((uint8_t)text.data[0]);
}

/* Tells java/lang/String and its lambdas from libc.so, /usr/lib/libc and std::vector. */
static bool looks_like_class(jfr_string name)
{
    jfr_string simple = last_part(name, "./");
    if (is_hidden_class_number(simple) && simple.size < name.size)
        simple = last_part((jfr_string){name.data, name.size - simple.size - 1}, "./");
    return starts_in_upper_case(simple) && name.data[0] != '/' && !jfr_string_contains(name, " ") &&
           !jfr_string_contains(name, "::");
}

/* For a name that has neither a suffix nor a Java class. Brackets mark a profiler's own labels. */
static frame_type guess_type(jfr_string name)
{
    if (jfr_string_contains(name, "::"))
        return FRAME_CPP;
    return jfr_string_starts_with(name, "[") ? FRAME_PLAIN : FRAME_NATIVE;
}

static profile_frame add_frame(profile *model, jfr_string name, frame_type type)
{
    jfr_string method = last_part(name, ".");
    jfr_string class_name = {name.data, name.size - JFR_MIN(method.size + 1, name.size)};
    if (class_name.size == 0 || method.size == 0 || type == FRAME_KERNEL ||
        !(is_java_type(type) || looks_like_class(class_name)))
        return profile_add_named_frame(model, name, type == FRAME_PLAIN ? guess_type(name) : type);
    profile_location location = {.class_name = profile_add_string(model, class_name)};
    location.line = (int32_t)take_number(&method, ":", 9);
    location.bci = location.line ? 0 : (int32_t)take_number(&method, "@", 9);
    location.method_name = profile_add_string(model, method);
    return frame_of(profile_add_location(model, location), type);
}

/* Allocated and locked classes are written with dots, as inlined or kernel frames. */
static bool is_object_class(jfr_string name, frame_type type)
{
    return (type == FRAME_INLINED || type == FRAME_KERNEL) &&
           (jfr_string_ends_with(name, "[]") || looks_like_class(name));
}

static uint32_t add_thread(text_stack *stack, jfr_string text)
{
    if (!jfr_string_starts_with(text, "[") || !jfr_string_ends_with(text, "]"))
        return 0;
    jfr_string name = {text.data + 1, text.size - 2};
    profile_thread thread = {.id = take_number(&name, "tid=", 18)};
    if (thread.id == 0)
        return 0;
    name.size -= jfr_string_ends_with(name, " ");
    thread.name = profile_add_string(stack->model, name);
    uint32_t index = profile_add_thread(stack->model, thread);
    stack->scratch.size = 0;
    put_thread_name(&stack->scratch, stack->model, index);
    return jfr_string_equal(jfr_buffer_string(&stack->scratch), text) ? index : 0;
}

static text_meaning interpret(text_stack *stack, jfr_string text)
{
    jfr_string name = text;
    frame_type type = take_type_suffix(&name);
    text_meaning meaning = {.frame = add_frame(stack->model, name, type)};
    meaning.as_thread = add_thread(stack, text);
    if (is_object_class(name, type))
        meaning.as_class = profile_add_named_frame(stack->model, name, type);
    return meaning;
}

uint32_t text_stack_add_text(text_stack *stack, jfr_string text)
{
    uint32_t index = jfr_intern(&stack->texts, text.data, text.size);
    if (index == stack->meanings.count && !jfr_vec_push(&stack->meanings, interpret(stack, text)))
        return JFR_ABSENT;
    return index < stack->meanings.count ? index : JFR_ABSENT;
}

void text_stack_push(text_stack *stack, uint32_t text)
{
    stack->model->failed |= text == JFR_ABSENT || !jfr_vec_push(&stack->path, text);
}

void text_stack_add_sample(text_stack *stack, int64_t value)
{
    profile *model = stack->model;
    model->failed |= !jfr_vec_reserve(&stack->frames, stack->path.count) || stack->scratch.failed;
    if (model->failed || value == 0)
        return;
    const text_meaning *meanings = stack->meanings.items;
    const uint32_t *first = stack->path.items, *last = first + stack->path.count - 1;
    sample_key key = {0};
    if (first < last && meanings[*first].as_thread)
        key.thread = meanings[*first++].as_thread;
    if (first < last && meanings[*last].as_class)
        key.object_class = meanings[*last--].as_class;
    size_t depth = 0;
    while (first <= last)
        stack->frames.items[depth++] = meanings[*first++].frame;
    key.stack = profile_add_stack(model, stack->frames.items, depth);
    profile_add_sample(model, KIND_TEXT, &key, value, value);
}

void text_stack_free(text_stack *stack)
{
    jfr_interner_free(&stack->texts);
    jfr_vec_free(&stack->meanings);
    jfr_vec_free(&stack->path);
    jfr_vec_free(&stack->frames);
    jfr_buffer_free(&stack->scratch);
}
