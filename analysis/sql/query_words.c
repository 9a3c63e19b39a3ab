#include "analysis/sql/query_words.h"

#include <ctype.h>
#include <strings.h>

enum {
    MAX_NAME_BYTES = 1200 /* More than the longest header of a column. */
};

/* A longer name is cut. */
static size_t fold(char folded[MAX_NAME_BYTES], size_t size, const char *name)
{
    for (; *name && size < MAX_NAME_BYTES; name++)
        folded[size++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    return size;
}

uint32_t intern_name(jfr_interner *names, const char *name)
{
    char folded[MAX_NAME_BYTES];
    return jfr_intern(names, folded, fold(folded, 0, name));
}

uint32_t find_name(const jfr_interner *names, const char *name)
{
    char folded[MAX_NAME_BYTES];
    return jfr_interner_find(names, folded, fold(folded, 0, name));
}

bool query_has(const query_words *query, const char *name, const char *suffix)
{
    char folded[MAX_NAME_BYTES];
    size_t size = fold(folded, fold(folded, 0, name), suffix);
    return jfr_interner_find(&query->words, folded, size) != JFR_ABSENT;
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static const char *skip_past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : strchr(text, '\0');
}

/* A doubled quote stands for itself. */
static const char *read_quoted(const char *at, jfr_buffer *word)
{
    int quote = *at == '[' ? ']' : *at;
    for (at++; *at; at++) {
        if (*at == quote && *++at != quote)
            break;
        jfr_buffer_put_u8(word, (uint8_t)*at);
    }
    return at;
}

static bool is_one_of(const char *word, const char *const *choices)
{
    while (*choices && strcasecmp(word, *choices) != 0)
        choices++;
    return *choices != NULL;
}

static bool read_words(query_words *query, query_words *all, const char *at)
{
    static const char *const before_star[] = {"select", "distinct", "all", NULL};
    static const char *const before_table[] = {"from", "join", NULL};
    /* Unquoted, these are never names, though an event type may well be called Order. */
    static const char *const reserved[] = {"order", "group", "limit", "select", "from",
                                           "join",  "case",  "union", NULL};
    jfr_buffer word = {0};
    bool star_takes_all = false, is_table_next = false, is_alias_next = false, is_whole = true;
    while (*at && is_whole) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (strncmp(at, "--", 2) == 0 || strncmp(at, "/*", 2) == 0) {
            at = skip_past(at + 2, *at == '-' ? "\n" : "*/");
        } else if (!is_name_byte(*at) && !strchr("'\"`[", *at)) {
            query->takes_all |= *at == '*' && star_takes_all;
            star_takes_all = *at == ',' || *at == '.';
            is_table_next = is_alias_next = false;
            at++;
        } else {
            /* SQLite takes a string for a name where only a name can stand. */
            bool is_string = *at == '\'' && !is_table_next;
            bool is_bare = is_name_byte(*at);
            word.size = 0;
            if (!is_bare)
                at = read_quoted(at, &word);
            else
                for (; is_name_byte(*at); at++)
                    jfr_buffer_put_u8(&word, (uint8_t)*at);
            const char *name = is_string || is_alias_next ? "" : jfr_buffer_text(&word);
            is_alias_next = strcasecmp(name, "as") == 0;
            star_takes_all = is_one_of(name, before_star);
            is_table_next = is_one_of(name, before_table);
            query->takes_all |= strcasecmp(name, "natural") == 0;
            if (is_bare && is_one_of(name, reserved))
                continue;
            is_whole =
                !word.failed && intern_name(&query->words, name) != JFR_ABSENT &&
                intern_name(&all->words, name) != JFR_ABSENT &&
                (!strchr(name, '.') || jfr_intern(&query->paths, name, word.size) != JFR_ABSENT);
        }
    }
    jfr_buffer_free(&word);
    return is_whole;
}

bool query_set_add(query_set *queries, const char *text)
{
    return jfr_vec_push(&queries->list, (query_words){0}) &&
           read_words(&queries->list.items[queries->list.count - 1], &queries->all, text);
}

void query_set_free(query_set *queries)
{
    JFR_VEC_FOR_EACH (query, &queries->list) {
        jfr_interner_free(&query->words);
        jfr_interner_free(&query->paths);
    }
    jfr_vec_free(&queries->list);
    jfr_interner_free(&queries->all.words);
}
