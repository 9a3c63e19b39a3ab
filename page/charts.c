#include "page/charts.h"

#include "base/json.h"
#include "base/units.h"
#include "profile/time_cells.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NS_PER_MILLISECOND = 1000000,
    MAX_JVMS = 6, /* The style sheet has a colour for each. */
    MAX_LINES = 2,
};

typedef struct {
    const char *name, *style, *summary, *color;
} line_style;

typedef struct {
    const char *name, *title;
    profile_kind kinds[2]; /* The profiles that explain it, the better first. */
    /* From events. A row has a time and a value for each line; ?1 is the step and ?2 the JVM. */
    const char *event, *query, *unit;
    line_style lines[MAX_LINES];
    const char *if_quiet; /* What it means if the event was on, and there is none. */
    /* Otherwise from the first profile: its totals for each second, if they have this unit. */
    const char *rate_name, *rate_unit;
    profile_unit total_unit;
    const char *advice;
} chart_definition;

#define BY_STEP " AND jvm = ?2 GROUP BY startTime_ns / ?1 ORDER BY 1"

static const chart_definition charts[] = {
    {"cpu",
     "CPU",
     {KIND_CPU, KIND_CPU_TIME},
     "CPULoad",
     "SELECT avg(startTime_ns), avg(jvmUser_fraction + jvmSystem_fraction),"
     " avg(machineTotal_fraction) FROM CPULoad WHERE jvmUser_fraction >= 0" BY_STEP,
     "fraction",
     {{"JVM", "area", "mean", "series"}, {"Machine", "line", "mean", "series-muted"}},
     .rate_name = "Cores, by the samples",
     "plain",
     UNIT_NANOSECONDS,
     "Turn on jdk.CPULoad, as the JDK's default and profile settings do."},
    {"heap",
     "Heap after GC",
     {KIND_LIVE, KIND_ALLOC},
     "GCHeapSummary",
     "SELECT max(startTime_ns), heapUsed_bytes FROM GCHeapSummary WHERE \"when\" = 'After "
     "GC'" BY_STEP,
     "bytes",
     {{"Used", "area", "last", "series"}},
     "No collection ended in this time.",
     .advice = "Turn on jdk.GCHeapSummary, as the JDK's default and profile settings do."},
    {"pauses",
     "GC pauses",
     {KIND_ALLOC, KIND_ALLOC},
     "GCPhasePause",
     "SELECT startTime_ns / ?1 * ?1, max(duration_ns), sum(duration_ns) FROM GCPhasePause"
     " WHERE duration_ns >= 0" BY_STEP,
     "ns",
     {{"Longest", "bars", "max", "series"}, {"In all", "bars", "sum", "series-soft"}},
     "There was none in this time.",
     .advice = "Turn on jdk.GCPhasePause, as the JDK's default and profile settings do."},
    {"allocation",
     "Allocation",
     {KIND_ALLOC, KIND_ALLOC},
     .rate_name = "Rate",
     "bytes/s",
     UNIT_BYTES,
     "Record with the JDK's profile settings, or with an agent's alloc option."},
    {"threads",
     "Threads",
     {KIND_WALL, KIND_WALL},
     "JavaThreadStatistics",
     "SELECT avg(startTime_ns), max(activeCount) FROM JavaThreadStatistics WHERE activeCount >= "
     "0" BY_STEP,
     "plain",
     {{"Most at once", "area", "max", "series"}},
     .advice = "Turn on jdk.JavaThreadStatistics, as the JDK's default and profile settings do."},
    {"waiting",
     "Waiting",
     {KIND_WAIT, KIND_LOCK},
     .rate_name = "Threads held up",
     "plain",
     UNIT_NANOSECONDS,
     "No wait was recorded. The JDK's profile settings record those over 10 ms, and an agent's "
     "lock "
     "option those for locks."},
};

typedef struct {
    sql_engine *engine;
    const profile *model;
    int64_t step_ns;
    jfr_json json;
} chart_writer;

jfr_status charts_declare(sql_engine *engine, jfr_error *err)
{
    for (const chart_definition *chart = charts; chart < charts + JFR_COUNT_OF(charts); chart++) {
        if (chart->query)
            JFR_TRY(sql_declare(engine, chart->query, err));
    }
    return JFR_OK;
}

static void begin_line(jfr_json *json, line_style line)
{
    jfr_json_begin_object(json, NULL);
    jfr_json_text(json, "name", line.name);
    jfr_json_text(json, "style", line.style);
    jfr_json_text(json, "summary", line.summary);
    jfr_json_text(json, "color", line.color);
    jfr_json_begin_array(json, "points");
}

static void put_point(jfr_json *json, int64_t time_ns, double value)
{
    jfr_json_key(json, NULL);
    jfr_buffer_printf(json->out, "[%" PRId64 ",", time_ns / NS_PER_MILLISECOND);
    jfr_json_put_double(json->out, value);
    jfr_buffer_put_u8(json->out, ']');
}

static void end_line(jfr_json *json)
{
    jfr_json_end_array(json);
    jfr_json_end_object(json);
}

/* Writes nothing if the query gives no row. */
static jfr_status put_query_line(chart_writer *writer, sqlite3_stmt *rows, int column,
                                 line_style line, jfr_error *err)
{
    jfr_status status;
    size_t count = 0;
    for (; (status = sql_step(writer->engine, rows, err)) == JFR_OK; count++) {
        if (count == 0)
            begin_line(&writer->json, line);
        put_point(&writer->json, sqlite3_column_int64(rows, 0),
                  sqlite3_column_double(rows, column));
    }
    if (count > 0)
        end_line(&writer->json);
    sqlite3_reset(rows);
    return status == JFR_END ? JFR_OK : status;
}

/* Several JVMs get the chart's first line each. */
static jfr_status put_jvm_lines(chart_writer *writer, const chart_definition *chart,
                                sqlite3_stmt *rows, size_t jvm, jfr_error *err)
{
    sqlite3_bind_int64(rows, 1, writer->step_ns);
    sqlite3_bind_int64(rows, 2, (int64_t)jvm);
    if (writer->model->processes.count == 1) {
        for (int at = 0; at < MAX_LINES && chart->lines[at].name; at++)
            JFR_TRY(put_query_line(writer, rows, at + 1, chart->lines[at], err));
        return JFR_OK;
    }
    char name[32], color[16];
    int64_t pid = writer->model->processes.items[jvm].jvm.pid;
    snprintf(name, sizeof name, "%s %" PRId64, pid > 0 ? "pid" : "JVM",
             pid > 0 ? pid : (int64_t)jvm + 1);
    snprintf(color, sizeof color, "series-%d", (int)jvm + 1);
    const char *style = strcmp(chart->lines[0].style, "bars") == 0 ? "dots" : "line";
    return put_query_line(writer, rows, 1,
                          (line_style){name, style, chart->lines[0].summary, color}, err);
}

static jfr_status put_event_lines(chart_writer *writer, const chart_definition *chart,
                                  jfr_error *err)
{
    sqlite3_stmt *rows;
    JFR_TRY(sql_prepare(writer->engine, chart->query, &rows, err));
    jfr_status status = JFR_OK;
    for (size_t jvm = 0;
         status == JFR_OK && jvm < JFR_MIN(writer->model->processes.count, MAX_JVMS); jvm++)
        status = put_jvm_lines(writer, chart, rows, jvm, err);
    sqlite3_finalize(rows);
    return status;
}

static void put_rate_line(chart_writer *writer, const chart_definition *chart,
                          const profile_series *series)
{
    time_span span = selected_span(writer->model);
    int64_t step_ns = writer->step_ns, first = span.start_ns / step_ns;
    size_t count = (size_t)(JFR_MAX(span.end_ns - 1, span.start_ns) / step_ns - first) + 1;
    double *sums = calloc(count, sizeof *sums);
    if (!sums) {
        writer->json.out->failed = true;
        return;
    }
    JFR_VEC_FOR_EACH (sample, &series->samples) {
        size_t at = JFR_MIN((size_t)JFR_MAX(sample->key.time_ns / step_ns - first, 0), count - 1);
        /* A sample has the time at which its events began, and waits may last for many steps. */
        int64_t left = sample->total,
                step_total = chart->total_unit == UNIT_NANOSECONDS
                                 ? multiply_clamped(JFR_MAX(sample->count, 1), step_ns)
                                 : left;
        for (; left > 0 && at < count; at++, left -= step_total)
            sums[at] += (double)JFR_MIN(left, step_total);
    }
    double scale = (chart->total_unit == UNIT_NANOSECONDS ? 1.0 : NS_PER_SECOND) / (double)step_ns;
    begin_line(&writer->json, (line_style){chart->rate_name, "bars", "mean", "series"});
    for (size_t at = 0; at < count; at++)
        put_point(&writer->json, (first + (int64_t)at) * step_ns, sums[at] * scale);
    end_line(&writer->json);
    free(sums);
}

/* A chart with no line says why it has none. */
static jfr_status put_chart(chart_writer *writer, const chart_definition *chart, jfr_error *err)
{
    jfr_json *json = &writer->json;
    profile_kind kind = chart->kinds[writer->model->series[chart->kinds[0]].samples.count == 0];
    const profile_series *series = &writer->model->series[kind];
    jfr_json_begin_object(json, NULL);
    jfr_json_text(json, "name", chart->name);
    jfr_json_text(json, "title", chart->title);
    jfr_json_text(json, "kind", kind_name(kind));
    jfr_json_signed(json, "stepMs", writer->step_ns / NS_PER_MILLISECOND);
    jfr_json_begin_array(json, "lines");
    size_t empty_size = json->out->size;
    bool has_query = chart->query && writer->engine;
    if (has_query)
        JFR_TRY(put_event_lines(writer, chart, err));
    bool has_events = json->out->size > empty_size;
    if (!has_events && chart->rate_name && series->samples.count > 0 &&
        series->unit == chart->total_unit)
        put_rate_line(writer, chart, series);
    jfr_json_end_array(json);
    jfr_json_text(json, "unit", has_events ? chart->unit : chart->rate_unit);
    bool is_quiet =
        has_query && chart->if_quiet && sql_type_state_of(writer->engine, chart->event).is_enabled;
    jfr_json_text(json, "ifEmpty",
                  is_quiet                     ? chart->if_quiet
                  : chart->query && !has_query ? "The input has too many events to query."
                                               : chart->advice);
    jfr_json_end_object(json);
    return JFR_OK;
}

jfr_status charts_put_json(jfr_buffer *out, sql_engine *engine, const profile *model,
                           jfr_error *err)
{
    time_span span = selected_span(model);
    if (model->bucket_ns == 0 || span.start_ns <= 0 || span.end_ns < span.start_ns)
        return JFR_OK;
    int64_t width_ns = cell_width_for(span.end_ns - span.start_ns);
    chart_writer writer = {
        engine, model, ((width_ns - 1) / model->bucket_ns + 1) * model->bucket_ns, {.out = out}};
    jfr_json_begin_object(&writer.json, NULL);
    jfr_json_unsigned(&writer.json, "jvms", JFR_MIN(model->processes.count, MAX_JVMS));
    jfr_json_begin_array(&writer.json, "charts");
    for (const chart_definition *chart = charts; chart < charts + JFR_COUNT_OF(charts); chart++)
        JFR_TRY(put_chart(&writer, chart, err));
    jfr_json_end_array(&writer.json);
    jfr_json_end_object(&writer.json);
    return out->failed ? jfr_fail_nomem(err) : JFR_OK;
}
