#include <math.h>
#include <string.h>

#include "client/show/chart.h"
#include "client/show/csv.h"
#include "client/show/format.h"
#include "client/show/rows.h"
#include "tests/client/fixture.h"

TestSuite(show, .timeout = 300);

Test(show, values_have_units) {
    static const struct {
        MetricUnit unit;
        double value;
        const char *text;
    } cases[] = {
        {UNIT_PERCENT, NAN, "-"},          {UNIT_PERCENT, 0, "0.0%"},
        {UNIT_PERCENT, 0.004, "<0.1%"},    {UNIT_PERCENT, 99.96, "100%"},
        {UNIT_PERCENT, 300, "300%"},       {UNIT_WATTS, 9.996, "10.0 W"},
        {UNIT_WATTS, 0.25, "0.25 W"},      {UNIT_BYTES, 512, "512 B"},
        {UNIT_BYTES, 1023, "1.00 KiB"},    {UNIT_BYTES, 40.0 * (1 << 30), "40.0 GiB"},
        {UNIT_JOULES, 0.0123, "12.3 mJ"},  {UNIT_JOULES, 500, "500 J"},
        {UNIT_JOULES, 7200, "2.00 Wh"},    {UNIT_NANOJOULES, 3.6e15, "1.00 kWh"},
        {UNIT_SECONDS, 0, "0 s"},          {UNIT_SECONDS, 0.25, "250 ms"},
        {UNIT_SECONDS, 0.9999, "1 s"},     {UNIT_SECONDS, 59.99, "1m"},
        {UNIT_SECONDS, 303, "5m 03s"},     {UNIT_SECONDS, 3599.9, "1h"},
        {UNIT_SECONDS, 3900, "1h 05m"},    {UNIT_SECONDS, 51 * 3600, "2d 3h"},
        {UNIT_NANOSECONDS, 1000, "<1 ms"}, {UNIT_COUNT, 123456, "123456"},
        {UNIT_COUNT, 2.5e9, "2.50 G"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Formatted formatted = format_value(cases[i].unit, cases[i].value);
        cr_expect_str_eq(formatted.text, cases[i].text, "%s for %s", formatted.text, cases[i].text);
    }
}

static const char *safe(const Terminal *terminal, const char *text) {
    return scratch_keep(terminal_safe_text(terminal, text));
}

Test(show, names_stay_text) {
    Terminal terminal = {.is_terminal = true, .utf8 = true};
    cr_expect_str_eq(safe(&terminal, "a\033[2J\r\n\177"), "a?[2J???");
    cr_expect_str_eq(safe(&terminal, "\xc2\x9b"
                                     "2J"),
                     "?2J");
    const char reversing[] = {'a', (char)0xe2, (char)0x80, (char)0xae, 'b', '\0'};
    cr_expect_str_eq(safe(&terminal, reversing), "a?b");
    cr_expect_str_eq(safe(&terminal, "\xc0\x9b \xed\xa0\x80 \xe8\xae"), "?? ??? ??");
    cr_expect_str_eq(safe(&terminal, "训练é"), "训练é");
    terminal.utf8 = false;
    cr_expect_str_eq(safe(&terminal, "训练é"), "???");
    terminal.is_terminal = false;
    cr_expect_str_eq(safe(&terminal, "训练é"), "训练é");
}

Test(show, wide_characters_keep_columns_straight) {
    Terminal screen = screen_open(12);
    Table table = {};
    table_add_column(&table, (TableColumn){.title = "Name", .left = true, .least_width = 4});
    table_add_column(&table, (TableColumn){.title = "N"});
    const char *cells[] = {"训练", "1", "训练训练训练训练", "22", "python", nullptr};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        table_add(&table, cells[i]);
    table_print(&table, &screen);
    cr_expect_str_eq(screen_text(&screen), "NAME       N\n"
                                           "训练       1\n"
                                           "训练训…   22\n"
                                           "python     -\n");
}

static json_t *random_snapshot(Dice *dice) {
    static const char *const pieces[] = {"a", "训", "\033", "é", " ", "\n", "WindowServer"};
    json_t *rows = json_array();
    for (int pid = 1; pid < 6; pid++) {
        const char *name = "";
        for (uint64_t left = dice_below(dice, 20); left > 0; left--)
            name = scratch_format("%s%s", name, pieces[dice_below(dice, COUNT_OF(pieces))]);
        json_t *row = json_pack("{s:i,s:s,s:s}", "pid", pid * 19999, "name", name, "app", name);
        for (int i = 0; i < process_metrics.count; i++) {
            const Metric *metric = &process_metrics.metrics[i];
            double most = metric->unit == UNIT_BYTES ? 1e9 : 900;
            json_object_set_new(row, metric->name, json_real(dice_between(dice, 0, most)));
        }
        json_array_append_new(rows, row);
    }
    json_t *server = json_array_get(rows, 0);
    json_object_set_new(server, "resident_bytes", json_integer(40LL << 30));
    return scratch_keep_json(json_pack("{s:o}", "processes", rows));
}

Test(show, any_table_fits_and_keeps_mapped_weights_in_sight) {
    Dice dice = {11};
    for (int round = 0; round < 100; round++) {
        int columns = 56 + (int)dice_below(&dice, 120);
        Terminal screen = screen_open(columns);
        Unknowns unknowns = {};
        rows_print_snapshot(&screen, random_snapshot(&dice), nullptr, round % 2, &unknowns);
        unknowns_free(&unknowns);
        const char *text = screen_text(&screen);
        REQUIRE(widest_line(text) <= columns && count_lines(text) == 6 && !strchr(text, '\033') &&
                    strstr(text, "40.0 GiB"),
                "at %d columns:\n%s", columns, text);
    }
}

Test(show, csv_runs_no_formula) {
    Terminal screen = screen_open(0);
    csv_print(screen.out, ARGS("name", "value"),
              parse_json("[{\"name\":\"=1+1\",\"value\":-2.5},{\"name\":\" @x\",\"value\":1e15},"
                         "{\"name\":\"a,\\\"b\\\"\\n\",\"value\":null},{\"value\":[1,0.000001]}]"));
    cr_expect_str_eq(screen_text(&screen), "name,value\n'=1+1,-2.5\n' @x,1000000000000000\n"
                                           "\"a,\"\"b\"\"?\",\n,1 0.000001\n");
}

Test(show, a_chart_has_labelled_axes_and_tells_a_gap_from_zero) {
    Terminal screen = screen_open(52);
    Chart chart = {&system_metrics.metrics[SYSTEM_GPU_POWER], parse_json("[40,20,null,0]"),
                   MAC_EPOCH_S + 3600, MAC_EPOCH_S + 3600 + 240, .height = 2};
    cr_expect(chart_print(&screen, &chart));
    cr_expect_str_eq(screen_text(&screen), "GPU power  gpu_power_w, between 0 W and 40.0 W\n"
                                           "   40.0 W ┤██████████\n"
                                           "   20.0 W ┤████████████████████··········\n"
                                           "      0 W └┬─────────┬─────────┬─────────┬─────────\n"
                                           "         01:00     01:01     01:02     01:03\n");
}

Test(show, a_crowded_chart_keeps_peaks) {
    json_t *values = scratch_keep_json(json_array());
    for (int i = 0; i < 1000; i++)
        json_array_append_new(values, json_integer(i == 777 ? 100 : 0));
    Terminal screen = screen_open(80);
    screen.utf8 = false;
    chart_print(&screen, &(Chart){&system_metrics.metrics[SYSTEM_GPU_PERCENT], values, MAC_EPOCH_S,
                                  MAC_EPOCH_S + 7 * 86400, .peaks = true, .height = 4});
    const char *text = screen_text(&screen);
    cr_expect_str_eq(line_with(text, "100% +"), "100% + #");
    EXPECT_CONTAINS(text, "Jan 04");
    cr_expect_leq(widest_line(text), 80);
}

Test(show, a_script_is_named_unless_it_is_the_name) {
    Formatted name = format_process_name(parse_quoted("{'name':'python','script':'a.py'}"));
    cr_expect_str_eq(name.text, "python a.py");
    name = format_process_name(parse_quoted("{'name':'meson','script':'meson'}"));
    cr_expect_str_eq(name.text, "meson");
}
