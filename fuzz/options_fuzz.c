/* What users type: the agent's command, command lines with each sort of value, times, patterns and
 * filters. Each line of the input is one word. */
#include "agent/options.h"
#include "cli/support/inputs.h"
#include "dataset/event_filter.h"
#include "fuzz/target.h"
#include "profile/transform/pattern.h"

enum {
    MAX_WORDS = 16
};

static void read_command_line(int count, char **words)
{
    bool flag = false;
    option_list list = {0};
    int64_t whole = 0, bytes = 0, ns = 0;
    double number = 0;
    jfr_dataset_opts input = {0};
    const cli_option options[] = {
        OPTION_FLAG("flag", 'f', &flag, ""),
        OPTION_LIST("list", 'l', "X", &list, ""),
        OPTION_COUNT("count", 'c', "X", &whole, ""),
        OPTION_NUMBER("number", 'n', "X", &number, ""),
        OPTION_SIZE("size", 's', "X", &bytes, ""),
        OPTION_DURATION("duration", 'd', "X", &ns, ""),
        INPUT_OPTIONS(&input),
        TIME_RANGE_OPTIONS(&input),
        {0},
    };
    cli_words arguments;
    jfr_error err;
    if (cli_read_options(options, count, words, &arguments, &err) == JFR_OK)
        REQUIRE(whole >= 0 && bytes >= 0 && ns >= 0 && number >= 0);
    jfr_vec_free(&list);
}

static void read_word(const char *word, jfr_string name)
{
    jfr_error err;
    agent_options options;
    if (agent_options_parse(&options, word, &err) == JFR_OK)
        REQUIRE(options.chunk_bytes > 0 && options.stack_depth > 0 && options.interval_ns >= 0);
    time_point point;
    time_point_parse(word, &point, &err);
    filter_matches_name(word, name);

    pattern *compiled;
    bool matches;
    if (pattern_compile(&compiled, word, &err) == JFR_OK) {
        pattern_match(compiled, name, &matches, &err);
        pattern_free(compiled);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *words[MAX_WORDS + 1] = {text};
    REQUIRE(text);
    int count = 1;
    for (char *rest = text; rest && count < MAX_WORDS;)
        words[count++] = strsep(&rest, "\n");
    read_word(words[1], jfr_string_of(words[count - 1]));
    read_command_line(count, words);
    free(text);
    return 0;
}
