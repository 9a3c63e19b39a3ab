#include "agent/options.h"
#include "testing/unit.h"

#include <string.h>

#define SECOND INT64_C(1000000000)

static agent_options options;

static void accept(const char *text)
{
    jfr_error err = {0};
    jfr_status status = agent_options_parse(&options, text, &err);
    assert_string_equal(err.message, "");
    assert_int_equal(status, JFR_OK);
}

static void assert_events(const char *text, const char *expected)
{
    char events[256];
    accept(text);
    agent_options_name_events(&options, events, sizeof events);
    assert_string_equal(events, expected);
}

TEST(nothing_asks_for_nothing)
{
    accept(NULL);
    accept(",,");
    assert_int_equal(options.action, AGENT_ACTION_NONE);
}

TEST(defaults_are_those_documented)
{
    assert_events("start", "event=cpu,interval=10ms");
    assert_string_equal(options.file, "jfrkit-%p-%t.jfr");
    assert_events("start,live", "live=512k");
    assert_int_equal(options.old_objects, 1024);
    assert_int_equal(options.snapshot_ns, 60 * SECOND);
    assert_events("start,wall,lock,nativemem,alloc",
                  "wall=50ms,lock=10us,nativemem=512k,alloc=512k");
    assert_events("start,alloc=1m,all,jfrsync", "event=cpu,interval=10ms,wall=50ms,lock=10us,"
                                                "nativemem=512k,alloc=1m,live=1m,jfrsync");
}

TEST(live_follows_alloc_unless_it_has_a_value)
{
    assert_events("live,alloc=64k,start", "alloc=64k,live=64k");
    assert_events("start,alloc=0,live=1M,roots", "alloc=0,live=1m,roots");
}

TEST(existing_implies_live_and_roots)
{
    assert_events("start,existing,evidence=signal+heap", "live=512k,existing");
    assert_true(options.roots);
    assert_string_equal(agent_evidence_text(options.evidence, (char[AGENT_EVIDENCE_TEXT_BYTES]){0}),
                        "heap+signal");
}

TEST(interval_belongs_to_the_event)
{
    assert_events("start,interval=1ms,event=cpu-clock", "event=cpu-clock,interval=1ms");
    assert_events("start,interval=4k,event=alloc", "alloc=4k");
    assert_events("start,event=wall,interval=20ms", "wall=20ms");
    assert_events("start,event=cpu,alloc,interval=250000", "event=cpu,interval=250us,alloc=512k");
}

TEST(numbers_take_units_and_fractions)
{
    accept(
        "start,jfr,live=1.5kb,timeout=90,chunktime=0.5s,loop=2h,chunksize=1g,snapshot=0,file=%n");
    assert_int_equal(options.live_bytes, 1536);
    assert_int_equal(options.timeout_ns, 90 * SECOND);
    assert_int_equal(options.chunk_ns, SECOND / 2);
    assert_int_equal(options.loop_ns, 7200 * SECOND);
    assert_int_equal(options.chunk_bytes, 1 << 30);
    assert_int_equal(options.snapshot_ns, 0);
}

TEST(a_wrong_option_is_named_in_one_line)
{
    static const char *const cases[][2] = {
        {"start,aloc", "unknown option 'aloc'"},
        {"start,a\nb", "unknown option 'a?b'"},
        {"start,=1", "unknown option ''"},
        {"alloc", "need one of start"},
        {"start,stop", "start and stop do not go together"},
        {"start=1", "start takes no value"},
        {"start,alloc=", "alloc= needs a size"},
        {"start,alloc=-1", "not '-1'"},
        {"start,alloc=2g", "not '2g'"},
        {"start,alloc=0.1", "not '0.1'"},
        {"start,alloc=.", "not '.'"},
        {"start,alloc=5ms", "not '5ms'"},
        {"start,alloc=99999999999999999999", "alloc= takes"},
        {"start,timeout=999999999999999d", "timeout= takes"},
        {"start,jstackdepth=1.5", "jstackdepth= takes"},
        {"start,live,oldobjects=0", "oldobjects= takes"},
        {"start,interval", "interval= needs"},
        {"start,interval=1", "interval= takes a time from 10us"},
        {"start,alloc,interval=1ms", "interval= needs event="},
        {"start,alloc,roots", "need live"},
        {"start,live,evidence=heap+", "evidence= takes"},
        {"start,live,evidence", "evidence= needs"},
        {"start,live,heapfull=100", "heapfull= takes"},
        {"start,event=cycles", "not 'cycles'"},
        {"start,cstack=lbr", "not 'lbr'"},
        {"start,maxage=1h", "need loop="},
        {"start,loop=1m,maxsize=1k,file=%n", "maxsize= takes a size from 64k"},
        {"dump,last=5m", "last= goes with dump and file="},
        {"start,jfrsync=", "jfrsync= needs"},
        {"start,threads", "async-profiler's option 'threads' is not supported; the recording"},
        {"start,nativelock=1ms", "'nativelock' is not supported; wall"},
        {"start,file", "file= needs"},
        {"start,file=a%", "% must be followed"},
        {"start,file=a.html", "jfr2flame"},
        {"start,loop=1m,file=a%%t.jfr", "loop= needs %t or %n"},
    };
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        jfr_error err;
        assert_int_equal(agent_options_parse(&options, cases[at][0], &err), JFR_INVALID);
        if (!strstr(err.message, cases[at][1]))
            fail_msg("%s: %s", cases[at][0], err.message);
    }
}

TEST(the_reply_file_is_known_after_an_error)
{
    jfr_error err;
    assert_int_equal(agent_options_parse(&options, "first,second,reply=/r", &err), JFR_INVALID);
    assert_string_equal(err.message, "unknown option 'first'");
    assert_string_equal(options.reply, "/r");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_asks_for_nothing),
        cmocka_unit_test(defaults_are_those_documented),
        cmocka_unit_test(live_follows_alloc_unless_it_has_a_value),
        cmocka_unit_test(existing_implies_live_and_roots),
        cmocka_unit_test(interval_belongs_to_the_event),
        cmocka_unit_test(numbers_take_units_and_fractions),
        cmocka_unit_test(a_wrong_option_is_named_in_one_line),
        cmocka_unit_test(the_reply_file_is_known_after_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
