/* The two dialects are close. What PCRE2 would refuse or, worse, read differently is rewritten:
 * nested and intersected classes, \uXXXX, \0 octals, Java's names after \p, and (?x). */
#include "profile/transform/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    DEEPEST_CLASS = 32,
    DEEPEST_GROUP = 64,
};

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    char *text;
};

static const char *const named_classes[][2] = {
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", "[:ascii:]"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "0-9"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"javaLowerCase", "\\p{Ll}"},
    {"javaUpperCase", "\\p{Lu}"},
    {"javaWhitespace", "\\p{Z}[:space:]"},
    {"javaLetter", "\\p{L}"},
    {"javaDigit", "\\p{Nd}"},
    {"javaLetterOrDigit", "\\p{L}\\p{Nd}"},
    {"javaJavaIdentifierStart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}"},
    {"javaJavaIdentifierPart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}\\p{Nd}\\p{Mn}\\p{Mc}"},
};

/* The members of the class that \p{NAME} at this place stands for, or NULL. */
static const char *named_class(const char *at)
{
    if (at[0] != '\\' || tolower((uint8_t)at[1]) != 'p' || at[2] != '{')
        return NULL;
    jfr_string name = {at + 3, strcspn(at + 3, "}")};
    for (size_t index = 0; name.data[name.size] && index < JFR_COUNT_OF(named_classes); index++) {
        if (jfr_string_is(name, named_classes[index][0]))
            return named_classes[index][1];
    }
    return NULL;
}

/* Each function here takes the place where its construct begins, and gives the place after it. */
static const char *put_escape(jfr_buffer *out, const char *at)
{
    const char *members = named_class(at), *end = at + (at[1] ? 2 : 1);
    if (members) {
        jfr_buffer_printf(out, "[%s%s]", at[1] == 'P' ? "^" : "", members);
        return strchr(at, '}') + 1;
    }
    if (at[1] == 'u' && strspn(end, "0123456789abcdefABCDEF") >= 4) {
        jfr_buffer_printf(out, "\\x{%.4s}", end);
        return end + 4;
    }
    if (at[1] == '0' && strspn(end, "01234567") >= 3 && *end <= '3') {
        jfr_buffer_printf(out, "\\o{%.3s}", end);
        return end + 3;
    }
    if (tolower((uint8_t)at[1]) == 'p' && strncmp(end, "{Is", 3) == 0) {
        jfr_buffer_put(out, at, 3);
        return end + 3;
    }
    if (at[1] == 'Q') {
        const char *close = strstr(end, "\\E");
        end = close ? close : end + strlen(end);
        jfr_buffer_printf(out, "%.*s\\E", (int)(end - at), at);
        return close ? end + 2 : end;
    }
    jfr_buffer_put(out, at, (size_t)(end - at));
    return end;
}

static bool ends_members(const char *at)
{
    return !*at || *at == '[' || *at == ']' || (at[0] == '&' && at[1] == '&') || named_class(at);
}

/* Plain characters and ranges, up to whatever else a class can hold. */
static const char *put_members(jfr_buffer *out, const char *at)
{
    jfr_buffer_put_u8(out, '[');
    do {
        if (*at == '\\') {
            bool is_class = at[1] && strchr("dDhHsSvVwW", at[1]);
            at = put_escape(out, at);
            /* Java takes the hyphen of [\w-.] for itself, where PCRE2 sees a bad range. */
            jfr_buffer_put_text(out, is_class && *at == '-' ? "\\" : "");
            continue;
        }
        /* In PCRE2, these may begin something else. */
        if (strchr("]^:.=", *at))
            jfr_buffer_put_u8(out, '\\');
        jfr_buffer_put_u8(out, (uint8_t)*at++);
    } while (!ends_members(at));
    jfr_buffer_put_u8(out, ']');
    return at;
}

/* [a[b]&&c] becomes one character that passes each of the tests (?=[a]|[b]) and (?=[c]).
 * NULL if the class does not end. */
static const char *put_class(jfr_buffer *out, const char *at, unsigned depth)
{
    bool is_negated = *++at == '^';
    at += is_negated;
    jfr_buffer_put_text(out, is_negated ? "(?:(?!(?=" : "(?:(?=(?=");
    const char *first = at;
    for (bool has_choice = false; at && *at && (*at != ']' || at == first);) {
        if (at[0] == '&' && at[1] == '&') {
            jfr_buffer_put_text(out, ")(?=");
            at += 2;
            has_choice = false;
            continue;
        }
        jfr_buffer_put_text(out, has_choice ? "|" : "");
        has_choice = true;
        if (*at == '[')
            at = depth < DEEPEST_CLASS ? put_class(out, at, depth + 1) : NULL;
        else
            at = named_class(at) ? put_escape(out, at) : put_members(out, at);
    }
    jfr_buffer_put_text(out, "))(?s:.))");
    return at && *at ? at + 1 : NULL;
}

static jfr_status translate(jfr_buffer *out, const char *at, jfr_error *err)
{
    while (at && *at) {
        if (*at == '\\')
            at = put_escape(out, at);
        else if (*at == '[')
            at = put_class(out, at, 0);
        else
            jfr_buffer_put_u8(out, (uint8_t)*at++);
    }
    if (!at)
        return jfr_fail(err, JFR_INVALID,
                        "not a valid pattern: a [ is not closed; \\[ matches one");
    return out->failed ? jfr_fail_nomem(err) : JFR_OK;
}

/* What the flags of (?ix-s) or (?ix-s: at this place do to one flag: 1 on, -1 off, or 0. */
static int flag_change(const char *at, char flag)
{
    size_t length = at[1] == '?' ? strspn(at + 2, "idmsuxU-") : 0;
    int change = 0, sign = 1;
    for (size_t index = 0; index < length && strchr(":)", at[2 + length]); index++) {
        sign = at[2 + index] == '-' ? -1 : sign;
        change = at[2 + index] == flag ? sign : change;
    }
    return change;
}

static const char *end_of_escape(const char *at)
{
    if (at[1] != 'Q')
        return at + (at[1] ? 2 : 1);
    const char *close = strstr(at + 2, "\\E");
    return close ? close + 2 : strchr(at, '\0');
}

/* Under (?x) Java passes over blanks and comments everywhere, and PCRE2 not within a class or a
 * count. So they are taken out first. */
static jfr_status apply_flags(jfr_buffer *out, const char *at, jfr_error *err)
{
    bool has_comments[DEEPEST_GROUP + 1] = {false}; /* By the depth of the group. */
    unsigned group = 0, classes = 0;
    size_t class_start = 0; /* A ] here is a member. */
    while (*at) {
        if (has_comments[group] && (isspace((uint8_t)*at) || *at == '#')) {
            at += *at == '#' ? strcspn(at, "\r\n") : 1;
            continue;
        }
        const char *end = *at == '\\' ? end_of_escape(at) : at + 1;
        if (*at == '[') {
            classes++;
            end += *end == '^';
            class_start = out->size + (size_t)(end - at);
        } else if (classes > 0) {
            classes -= *at == ']' && out->size != class_start;
        } else if (*at == '(') {
            if (flag_change(at, 'U') > 0)
                return jfr_fail(err, JFR_INVALID,
                                "not a valid pattern: the flag (?U) is not supported; \\p{L} "
                                "matches a letter of any script");
            if (group == DEEPEST_GROUP)
                return jfr_fail(err, JFR_INVALID, "not a valid pattern: too many nested groups");
            int change = flag_change(at, 'x');
            has_comments[group + 1] = change ? change > 0 : has_comments[group];
            /* Flags with no pattern of their own hold to the end of the group around them. */
            if (change && at[2 + strspn(at + 2, "idmsuxU-")] == ')')
                has_comments[group] = change > 0;
            group++;
        } else if (*at == ')' && group > 0) {
            group--;
        }
        jfr_buffer_put(out, at, (size_t)(end - at));
        at = end;
    }
    return out->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status compile(pattern *compiled, jfr_string text, jfr_error *err)
{
    int cause;
    PCRE2_SIZE offset;
    compiled->code = pcre2_compile((PCRE2_SPTR)text.data, text.size,
                                   PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF |
                                       PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                                   &cause, &offset, NULL);
    if (!compiled->code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(cause, reason, sizeof reason);
        return jfr_fail(err, JFR_INVALID, "not a valid pattern: %s%s", (const char *)reason,
                        text.data[0] == '*' ? "; .* matches any text" : "");
    }
    compiled->match = pcre2_match_data_create(1, NULL);
    return compiled->match ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status pattern_compile(pattern **out, const char *java_pattern, jfr_error *err)
{
    *out = NULL;
    pattern *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return jfr_fail_nomem(err);
    compiled->text = strdup(java_pattern);
    jfr_buffer bare = {0}, text = {0};
    jfr_status status =
        compiled->text ? apply_flags(&bare, java_pattern, err) : jfr_fail_nomem(err);
    if (status == JFR_OK)
        status = translate(&text, jfr_buffer_text(&bare), err);
    jfr_string translated = jfr_buffer_string(&text);
    if (bare.failed || text.failed)
        status = jfr_fail_nomem(err);
    if (status == JFR_OK)
        status = compile(compiled, translated, err);
    jfr_buffer_free(&bare);
    jfr_buffer_free(&text);
    if (status == JFR_OK)
        *out = compiled;
    else
        pattern_free(compiled);
    return status;
}

void pattern_free(pattern *compiled)
{
    if (!compiled)
        return;
    pcre2_match_data_free(compiled->match);
    pcre2_code_free(compiled->code);
    free(compiled->text);
    free(compiled);
}

jfr_status pattern_match(pattern *compiled, jfr_string name, bool *matches, jfr_error *err)
{
    int result =
        pcre2_match(compiled->code, (PCRE2_SPTR)name.data, name.size, 0, 0, compiled->match, NULL);
    *matches = result >= 0;
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
        return JFR_OK;
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(result, reason, sizeof reason);
    return jfr_fail(err, JFR_LIMIT, "the pattern '%.200s' cannot be matched against %.*s: %s",
                    compiled->text, (int)JFR_MIN(name.size, 200), name.data, (const char *)reason);
}
