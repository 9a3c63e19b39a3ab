#include "dataset/event_filter.h"

#include "base/diagnostics.h"
#include "base/nearest.h"
#include "base/text.h"

#include <stdio.h>

enum {
    MAX_CATEGORIES = 64
};

static size_t next_character(jfr_string text, size_t at)
{
    do
        at++;
    while (at < text.size && (text.data[at] & 0xc0) == 0x80);
    return at;
}

/* Only the latest star is ever tried again, so the time is at most the product of the lengths. */
static bool glob_matches(jfr_string pattern, jfr_string name)
{
    size_t in_pattern = 0, in_name = 0, after_star = SIZE_MAX, star_end = 0;
    while (in_name < name.size) {
        int wanted = in_pattern < pattern.size ? (uint8_t)pattern.data[in_pattern] : -1;
        if (wanted == '*') {
            after_star = ++in_pattern;
            star_end = in_name;
        } else if (wanted == '?' || wanted == (uint8_t)name.data[in_name]) {
            in_pattern++;
            in_name = wanted == '?' ? next_character(name, in_name) : in_name + 1;
        } else if (after_star != SIZE_MAX) {
            in_pattern = after_star;
            in_name = star_end = next_character(name, star_end);
        } else {
            return false;
        }
    }
    while (in_pattern < pattern.size && pattern.data[in_pattern] == '*')
        in_pattern++;
    return in_pattern == pattern.size;
}

bool filter_next_pattern(const char **filter, jfr_string *pattern)
{
    const char *start = *filter + strspn(*filter, ", \t");
    size_t size = strcspn(start, ",");
    *filter = start + size;
    while (size > 0 && (start[size - 1] == ' ' || start[size - 1] == '\t'))
        size--;
    *pattern = (jfr_string){start, size};
    return size > 0;
}

bool filter_matches_name(const char *filter, jfr_string name)
{
    for (jfr_string pattern; filter_next_pattern(&filter, &pattern);)
        if (glob_matches(pattern, name))
            return true;
    return false;
}

static bool matches_full_or_last_part(const char *filter, const char *name)
{
    const char *dot = strrchr(name, '.');
    return filter_matches_name(filter, jfr_string_of(name)) ||
           (dot && filter_matches_name(filter, jfr_string_of(dot + 1)));
}

bool filter_matches_event(const char *filter, const jfr_type *type)
{
    return matches_full_or_last_part(filter, jfr_type_name(type)) ||
           matches_full_or_last_part(filter, jfr_type_modern_name(type));
}

const char *event_category(const jfr_type *type, size_t index)
{
    const jfr_annotation *categories = jfr_type_find_annotation(type, "jdk.jfr.Category");
    if (!categories || index >= MAX_CATEGORIES)
        return NULL;
    char key[32];
    snprintf(key, sizeof key, "value-%zu", index);
    const char *category = jfr_annotation_value(categories, key);
    return category || index > 0 ? category : jfr_annotation_value(categories, "value");
}

enum {
    MAX_INITIALS = 64
};

/* Empty for a single word. */
static jfr_string initials_of(const char *words, char initials[MAX_INITIALS])
{
    size_t count = 0;
    for (const char *at = words; *at && count < MAX_INITIALS; at++)
        if (*at != ' ' && (at == words || at[-1] == ' '))
            initials[count++] = *at;
    return (jfr_string){initials, count > 1 ? count : 0};
}

static bool matches_initials(const char *filter, const char *words)
{
    char buffer[MAX_INITIALS];
    jfr_string initials = initials_of(words, buffer);
    return initials.size && filter_matches_name(filter, initials);
}

bool filter_matches_category(const char *filter, const jfr_type *type)
{
    const char *category;
    for (size_t index = 0; (category = event_category(type, index)); index++)
        if (filter_matches_name(filter, jfr_string_of(category)) ||
            matches_initials(filter, category))
            return true;
    return false;
}

bool event_filter_selects(const event_filter *filter, const jfr_type *type)
{
    return jfr_type_is_event(type) &&
           (!filter->events || filter_matches_event(filter->events, type)) &&
           (!filter->categories || filter_matches_category(filter->categories, type));
}

static bool add_name(jfr_interner *names, jfr_string name)
{
    return name.size == 0 || jfr_intern(names, name.data, name.size) != JFR_ABSENT;
}

static bool add_full_and_last_part(jfr_interner *names, const char *name)
{
    const char *dot = strrchr(name, '.');
    return add_name(names, jfr_string_of(name)) &&
           add_name(names, jfr_string_of(dot ? dot + 1 : ""));
}

bool filter_names_add(filter_names *names, const jfr_schema *schema)
{
    bool fits = true;
    for (size_t at = 0; at < jfr_schema_type_count(schema) && fits; at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!jfr_type_is_event(type))
            continue;
        fits = add_full_and_last_part(&names->events, jfr_type_name(type)) &&
               add_full_and_last_part(&names->events, jfr_type_modern_name(type));
        const char *category;
        char initials[MAX_INITIALS];
        for (size_t index = 0; fits && (category = event_category(type, index)); index++)
            fits = add_name(&names->categories, jfr_string_of(category)) &&
                   add_name(&names->categories, initials_of(category, initials));
    }
    return fits;
}

void filter_names_free(filter_names *names)
{
    jfr_interner_free(&names->events);
    jfr_interner_free(&names->categories);
}

void filter_note_unmatched(const jfr_listener *listener, const char *filter,
                           const jfr_interner *names, const char *what)
{
    for (jfr_string pattern; filter_next_pattern(&filter, &pattern);) {
        nearest_word nearest = nearest_to(pattern);
        bool matches = false;
        for (uint32_t at = 0; at < jfr_interner_count(names) && !matches; at++) {
            jfr_string name = jfr_interner_key(names, at);
            matches = glob_matches(pattern, name);
            nearest_word_consider(&nearest, name.data);
        }
        if (!matches)
            diagnose_note(listener, "unmatched-filter", "'%.*s' matches no %s%s%s%s",
                          JFR_STRING_ARGS(pattern), what, nearest.best ? "; did you mean " : "",
                          nearest.best ? nearest.best : "", nearest.best ? "?" : "");
    }
}
