#include "cli/record/jvm_flags.h"

#include "cli/record/process_files.h"

#include <ctype.h>
#include <stdio.h>

/* A list of words is a buffer with a NUL after each, as in /proc. */
#define FOR_EACH_WORD(word, list)                                                                  \
    for (const char *(word) = jfr_buffer_text(list);                                               \
         !(list)->failed && (size_t)((word) - (const char *)(list)->data) < (list)->size;          \
         (word) += strlen(word) + 1)

/* What follows the prefix, or NULL. */
static const char *after(const char *word, const char *prefix)
{
    return jfr_string_starts_with(jfr_string_of(word), prefix) ? word + strlen(prefix) : NULL;
}

static void put_word(jfr_buffer *words, const char *word)
{
    jfr_buffer_put(words, word, strlen(word) + 1);
}

/* Blanks separate words, except in quotes. The launcher's files and -XX:Flags have comments. */
static void split_words(const char *text, bool has_comments, jfr_buffer *words)
{
    while (*text) {
        if (isspace((uint8_t)*text)) {
            text++;
        } else if (has_comments && *text == '#') {
            text += strcspn(text, "\r\n");
        } else {
            for (char quote = 0; *text && (quote || !isspace((uint8_t)*text)); text++) {
                if (quote ? *text == quote : *text == '"' || *text == '\'')
                    quote = (char)(quote ? 0 : *text);
                else if (quote && has_comments && *text == '\\' && text[1])
                    jfr_buffer_put(words, ++text, 1);
                else
                    jfr_buffer_put(words, text, 1);
            }
            jfr_buffer_put_u8(words, 0);
        }
    }
}

static void split_file(int proc, const char *path, bool has_comments, jfr_buffer *words)
{
    jfr_buffer text = {0};
    if (process_read(proc, path, &text) == 0)
        split_words(jfr_buffer_text(&text), has_comments, words);
    jfr_buffer_free(&text);
}

static void split_variable(jfr_buffer *environment, const char *name_and_equals, jfr_buffer *words)
{
    FOR_EACH_WORD (variable, environment) {
        const char *value = after(variable, name_and_equals);
        if (value)
            split_words(value, false, words);
    }
}

static bool takes_next_word(jfr_string option)
{
    static const char *const options[] = {
        "-cp",           "-classpath",     "--class-path",    "-p",
        "--module-path", "--add-modules",  "--limit-modules", "--upgrade-module-path",
        "--add-exports", "--add-opens",    "--add-reads",     "--enable-native-access",
        "--source",      "--patch-module",
    };
    for (size_t at = 0; at < JFR_COUNT_OF(options); at++) {
        if (jfr_string_is(option, options[at]))
            return true;
    }
    return false;
}

/* The launcher's options end at the main class, jar or module: the rest is the program's. */
static void put_launcher_options(int proc, jfr_buffer *arguments, jfr_buffer *options)
{
    jfr_buffer expanded = {0};
    FOR_EACH_WORD (word, arguments) {
        if (word[0] == '@')
            split_file(proc, word + 1, true, &expanded);
        else
            put_word(&expanded, word);
    }
    bool is_value = false;
    FOR_EACH_WORD (word, &expanded) {
        if (!is_value && (word[0] != '-' || after(word, "--module=")))
            break;
        put_word(options, word);
        is_value = !is_value && takes_next_word(jfr_string_of(word));
    }
    jfr_buffer_free(&expanded);
}

static void put_command_line(int proc, jfr_buffer *environment, jfr_buffer *options)
{
    jfr_buffer line = {0}, arguments = {0}, name = {0};
    read_in_folder(proc, "cmdline", &line);
    read_in_folder(proc, "comm", &name);
    bool is_java = strcmp(jfr_buffer_text(&name), "java\n") == 0;
    if (is_java)
        split_variable(environment, "JDK_JAVA_OPTIONS=", &arguments);
    FOR_EACH_WORD (word, &line) {
        /* The JDK's tools take -J before an option, and other launchers take it as it is. */
        if (word != (const char *)line.data)
            put_word(is_java ? &arguments : options,
                     !is_java && after(word, "-J") ? after(word, "-J") : word);
    }
    put_launcher_options(proc, &arguments, options);
    jfr_buffer_free(&line);
    jfr_buffer_free(&arguments);
    jfr_buffer_free(&name);
}

/* A flag is an option without its -XX:. */
static void apply_flag(jvm_flags *flags, const char *flag)
{
    const char *folder = after(flag, "AltTempDir=");
    if (folder)
        snprintf(flags->alt_temp_dir, sizeof flags->alt_temp_dir, "%s", folder);
    else if ((flag[0] == '+' || flag[0] == '-') && strcmp(flag + 1, "DisableAttachMechanism") == 0)
        flags->disables_attach = flag[0] == '+';
}

/* The last mention of a flag counts, and the file of -XX:Flags comes before all options. */
static void apply_options(jvm_flags *flags, int proc, jfr_buffer *options)
{
    jfr_buffer expanded = {0}, from_file = {0};
    FOR_EACH_WORD (option, options) {
        const char *path = after(option, "-XX:VMOptionsFile=");
        if (path)
            split_file(proc, path, false, &expanded);
        else
            put_word(&expanded, option);
    }
    FOR_EACH_WORD (option, &expanded) {
        const char *path = after(option, "-XX:Flags=");
        if (path) {
            from_file.size = 0;
            split_file(proc, path, true, &from_file);
        }
    }
    FOR_EACH_WORD (flag, &from_file)
        apply_flag(flags, flag);
    FOR_EACH_WORD (option, &expanded) {
        const char *flag = after(option, "-XX:");
        if (flag)
            apply_flag(flags, flag);
    }
    jfr_buffer_free(&expanded);
    jfr_buffer_free(&from_file);
}

void jvm_flags_read(jvm_flags *flags, int proc)
{
    *flags = (jvm_flags){0};
    jfr_buffer environment = {0}, options = {0};
    read_in_folder(proc, "environ", &environment);
    split_variable(&environment, "JAVA_TOOL_OPTIONS=", &options);
    put_command_line(proc, &environment, &options);
    split_variable(&environment, "_JAVA_OPTIONS=", &options);
    apply_options(flags, proc, &options);
    jfr_buffer_free(&environment);
    jfr_buffer_free(&options);
}

jfr_string jvm_main_in_arguments(jfr_string arguments)
{
    bool is_value = true; /* The first is the program. */
    for (size_t at = 0, size; at < arguments.size; at += size + 1) {
        size = strnlen(arguments.data + at, arguments.size - at);
        jfr_string word = {arguments.data + at, size};
        if (!is_value && size > 0 && !strchr("-@", word.data[0]))
            return word;
        is_value = takes_next_word(word);
    }
    return jfr_string_of("");
}
