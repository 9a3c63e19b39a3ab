/* The names that queries mention. SQLite cannot say which columns a query reads before its tables
 * exist, and those come from the scan. So a table or column is decoded if its name is a word of the
 * query, which is sometimes more than is needed and never less. */
#ifndef JFRKIT_ANALYSIS_SQL_QUERY_WORDS_H
#define JFRKIT_ANALYSIS_SQL_QUERY_WORDS_H

#include "base/interner.h"
#include "base/text.h"

/* Zeroed means empty. */
typedef struct {
    jfr_interner words;    /* In lower case. */
    jfr_interner paths;    /* Quoted names with a dot in them, as written. */
    bool takes_all;        /* It has SELECT * or a natural join. */
    bool names_every_type; /* Only its owner sets this. */
} query_words;

typedef struct {
    JFR_VEC(query_words) list;
    query_words all;
} query_set;

/* False when memory runs out. */
bool query_set_add(query_set *queries, const char *text);
void query_set_free(query_set *queries);

/* Whether the name with the suffix after it is a word, in any case. */
bool query_has(const query_words *query, const char *name, const char *suffix);

/* Numbers names as SQL tells them apart, without regard to case. */
uint32_t intern_name(jfr_interner *names, const char *name);
uint32_t find_name(const jfr_interner *names, const char *name);

#endif
