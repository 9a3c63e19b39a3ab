#include "analysis/analyze/rule.h"

static const char *const FIELD_NAMES[RULE_FIELD_COUNT] = {
    "info",    "warning", "critical", "title",    "evidence", "advice",
    "command", "kind",    "chart",    "explains", "needs",    "missing",
};

/* Empties the buffer. NULL when memory ran out. */
static const char *take_text(jfr_buffer *text, jfr_arena *arena)
{
    const char *copy = jfr_arena_copy(arena, jfr_buffer_string(text).data, text->size);
    text->failed |= !copy;
    text->size = 0;
    return copy;
}

/* Takes the next word of a list with spaces between. It is empty at the end. */
static jfr_string next_word(const char **list)
{
    const char *start = *list + strspn(*list, " ");
    *list = start + strcspn(start, " ");
    return (jfr_string){start, (size_t)(*list - start)};
}

static const char *put_rest_of_line(jfr_buffer *out, const char *from)
{
    size_t size = strcspn(from, "\n");
    jfr_buffer_put(out, from, size);
    return from + size + (from[size] != '\0');
}

/* Reads lines of "-- name: value", where "--   more" continues a value. Leaves *text after them. */
static jfr_status read_header(rule *out, const char **text, jfr_buffer *value, jfr_arena *arena,
                              jfr_error *err)
{
    const char *line = *text;
    while (strncmp(line, "-- ", 3) == 0) {
        jfr_string name = {line + 3, strcspn(line + 3, ":\n")};
        size_t field = 0;
        while (field < RULE_FIELD_COUNT && !jfr_string_is(name, FIELD_NAMES[field]))
            field++;
        if (field == RULE_FIELD_COUNT || strncmp(name.data + name.size, ": ", 2) != 0)
            return jfr_fail(err, JFR_INVALID, "unknown line '%.*s'", JFR_STRING_ARGS(name));
        line = put_rest_of_line(value, name.data + name.size + 2);
        while (strncmp(line, "--   ", 5) == 0)
            line = put_rest_of_line(value, line + 4);
        out->fields[field] = take_text(value, arena);
    }
    *text = line;
    for (size_t field = RULE_TITLE; field <= RULE_COMMAND; field++) {
        if (!out->fields[field] && !value->failed)
            return jfr_fail(err, JFR_INVALID, "no %s", FIELD_NAMES[field]);
    }
    return JFR_OK;
}

/* {column}, or {column:format}. Gives the place of the closing brace. */
static const char *put_placeholder(jfr_buffer *sql, const char *open)
{
    jfr_string column = {open + 1, strcspn(open + 1, ":}")}, format = {0};
    const char *close = column.data + column.size;
    if (*close == ':') {
        format = (jfr_string){close + 1, strcspn(close + 1, "}")};
        close = format.data + format.size;
    }
    if (jfr_string_is(column, "input"))
        jfr_buffer_put_text(sql, "'{input}'");
    else if (jfr_string_is(format, "private"))
        jfr_buffer_printf(sql,
                          "iif(EXISTS (SELECT 1 FROM secrets WHERE instr(judged.%.*s, secret)), "
                          "'(withheld)', %.*s)",
                          JFR_STRING_ARGS(column), JFR_STRING_ARGS(column));
    else if (jfr_string_is(format, "number"))
        jfr_buffer_printf(sql, "round(%.*s, 1)", JFR_STRING_ARGS(column));
    else if (format.size > 0)
        jfr_buffer_printf(sql, "format_%.*s(%.*s)", JFR_STRING_ARGS(format),
                          JFR_STRING_ARGS(column));
    else
        jfr_buffer_put_string(sql, column);
    return *close ? close : close - 1;
}

/* The wording as an expression. A part in [brackets] is left out if a value in it is NULL. */
static void put_wording(jfr_buffer *sql, const char *wording)
{
    bool is_optional = false;
    jfr_buffer_put_text(sql, ", CASE WHEN severity IS NOT NULL THEN '");
    for (const char *at = wording; *at; at++) {
        if (*at == '{') {
            jfr_buffer_put_text(sql, is_optional ? "' || (" : "' || ifnull(");
            at = put_placeholder(sql, at);
            jfr_buffer_put_text(sql, is_optional ? ") || '" : ", 'unknown') || '");
        } else if (*at == '[' || *at == ']') {
            is_optional = *at == '[';
            jfr_buffer_put_text(sql, is_optional ? "' || ifnull('" : "', '') || '");
        } else if (*at == '\'') {
            jfr_buffer_put_text(sql, "''");
        } else {
            jfr_buffer_put_u8(sql, (uint8_t)*at);
        }
    }
    jfr_buffer_put_text(sql, "' END");
}

static void put_statement(jfr_buffer *sql, const rule *self, const char *query)
{
    /* MATERIALIZED, or SQLite would work a column out again for each use of it. */
    jfr_buffer_printf(sql, "WITH measured AS MATERIALIZED (%s\n), judged AS (SELECT *, CASE",
                      query);
    for (int severity = RULE_CRITICAL; severity >= RULE_INFO; severity--) {
        if (self->fields[severity])
            jfr_buffer_printf(sql, " WHEN %s THEN %d", self->fields[severity], severity);
    }
    jfr_buffer_put_text(sql, " END AS severity FROM measured) SELECT severity");
    for (size_t field = RULE_TITLE; field <= RULE_COMMAND; field++)
        put_wording(sql, self->fields[field]);
    jfr_buffer_put_text(sql, ", * FROM judged ORDER BY severity DESC, score DESC, jvm, 2");
}

/* An event that is turned on and never happened is data too. A rule that reads a type's sums has
 * a row for each JVM with such events, and must not have them decoded one by one. */
static void put_recorded(jfr_buffer *sql, const char *needs, const char *query)
{
    jfr_buffer_put_text(sql, "SELECT jvm FROM spans WHERE 0");
    for (jfr_string type; (type = next_word(&needs)).size > 0;) {
        jfr_buffer_printf(sql, " OR jvm IN (SELECT jvm FROM enabled WHERE type = '%.*s')",
                          JFR_STRING_ARGS(type));
        if (!strstr(query, "_sums"))
            jfr_buffer_printf(sql, " OR EXISTS (SELECT 1 FROM %.*s AS e WHERE e.jvm = spans.jvm)",
                              JFR_STRING_ARGS(type));
    }
}

static void put_reason(jfr_buffer *out, const rule *self)
{
    const char *needs = self->fields[RULE_NEEDS], *missing = self->fields[RULE_MISSING];
    if (missing || !needs) {
        jfr_buffer_put_text(out, missing ? missing : "");
        return;
    }
    jfr_string type = next_word(&needs);
    jfr_buffer_printf(out, "the event was not recorded; set jdk.%.*s#enabled=true",
                      JFR_STRING_ARGS(type));
}

jfr_status rule_read(rule *out, const char *name, const char *text, jfr_arena *arena,
                     jfr_error *err)
{
    *out = (rule){.name = name};
    jfr_buffer made = {0};
    jfr_status status = read_header(out, &text, &made, arena, err);
    if (status == JFR_OK && !made.failed) {
        put_statement(&made, out, text);
        out->statement = take_text(&made, arena);
        put_reason(&made, out);
        out->reason = take_text(&made, arena);
        if (out->fields[RULE_NEEDS]) {
            put_recorded(&made, out->fields[RULE_NEEDS], text);
            out->recorded = take_text(&made, arena);
        }
    }
    if (made.failed)
        status = jfr_fail_nomem(err);
    jfr_buffer_free(&made);
    return status;
}

bool rule_explains(const rule *cause, const char *effect)
{
    const char *list = cause->fields[RULE_EXPLAINS];
    for (jfr_string word; list && (word = next_word(&list)).size > 0;) {
        if (jfr_string_is(word, effect))
            return true;
    }
    return false;
}
