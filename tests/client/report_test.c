#include <string.h>

#include "client/report/report.h"
#include "tests/client/fixture.h"

TestSuite(report, .timeout = 300);

/* An hour on battery, from 01:00: 20 Wh in all, 10 of them Terminal's and 5 Xcode's. */
static json_t *an_hour(const char *changes) {
    json_t *summary = parse_quoted(
        "{'since':1893459600,'from':1893459600,'to':1893463200,'held_since':1893456000,"
        " 'covered_s':3600,'resolution_s':1,'scope':'apps','apps_measured_s':3600,'omitted':3,"
        " 'battery':{'from_percent':90,'to_percent':62},"
        " 'totals':{'gpu_time_s':1800,'cpu_time_s':2500,'gpu_energy_j':28800,'cpu_energy_j':32400,"
        "           'energy_j':61200,'system_energy_j':72000},"
        " 'measured_s':{'gpu_time_s':3600,'gpu_energy_j':3600,'cpu_energy_j':3600,"
        "               'system_energy_j':3600},"
        " 'processes':[{'name':'Terminal','count':2,'energy_j':36000,'gpu_time_s':1800,"
        "               'memory_bytes_max':314572800,'resident_bytes_max':42949672960},"
        "              {'name':'Xcode','count':1,'energy_j':18000,'gpu_time_s':0,"
        "               'end_time':1893461400}],"
        " 'other':{'energy_j':3600,'gpu_time_s':0}}");
    json_object_update_recursive(summary, parse_quoted(changes));
    return summary;
}

static const char *printed(const json_t *summary, const char *sort, int columns) {
    Terminal screen = screen_open(columns);
    report_print(&screen, summary, (ReportOptions){.sort = sort});
    return screen_text(&screen);
}

Test(report, reads_from_the_top_down) {
    const char *text = printed(an_hour("{}"), "energy_j", 0);
    static const char *const lines[] = {
        "Tue Jan 01 01:00:00 to 02:00:00 (1h)",
        "lost 28% of a full charge, from 90% to 62%",
        "20.0 Wh for the whole machine, at 20.0 W on average",
        "Terminal",
        "The rest",
        "covers every app",
    };
    const char *rest = text;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        cr_assert((rest = strstr(rest, lines[i])), "no \"%s\" in its place:\n%s", lines[i], text);
    cr_expect_str_eq(line_with(text, "Terminal"),
                     "Terminal 2 10.0 Wh 50.0% 30m 300 MiB+ 40.0 GiB+");
    cr_expect_str_eq(line_with(text, "Xcode"), "Xcode 1 5.00 Wh 25.0% 0 s - - 01:30");
    cr_expect_str_eq(line_with(text, "3 more"), "3 more 1.00 Wh 5.0% 0 s");
    cr_expect_str_eq(line_with(text, "The rest"), "The rest (display etc.) 4.00 Wh 20.0% 0 s");
    cr_expect_str_eq(line_with(text, "Total"), "Total 20.0 Wh 100% 30m");
    EXPECT_LACKS(text, "Only");
    EXPECT_LACKS(text, "simulated");
}

Test(report, a_footprint_never_stands_without_the_mapped_weights) {
    for (int columns = 50; columns < 120; columns++) {
        const char *text = printed(an_hour("{}"), columns % 2 ? "energy_j" : nullptr, columns);
        REQUIRE(widest_line(text) <= columns &&
                    (!strstr(text, "300 MiB") || strstr(text, "40.0 GiB")),
                "at %d columns:\n%s", columns, text);
    }
}

Test(report, says_when_less_is_held_or_measured) {
    const char *text =
        printed(an_hour("{'since':1893434400,'held_since':1893459600,'covered_s':3000,"
                        " 'simulated':true,'measured_s':{'gpu_energy_j':600}}"),
                nullptr, 0);
    EXPECT_CONTAINS(text, "Only 1h of the 8h asked for is held: the history starts at 01:00:00.");
    EXPECT_CONTAINS(text, "slept for 10m");
    EXPECT_CONTAINS(line_with(text, "only 10m of the 50m"), "GPU energy");
    EXPECT_CONTAINS(text, "simulated");
}

Test(report, a_partly_measured_machine_is_no_whole_to_share) {
    const char *text = printed(an_hour("{'measured_s':{'system_energy_j':3000}}"), "energy_j", 0);
    EXPECT_CONTAINS(line_with(text, "Total"), "17.0 Wh 100%");
    EXPECT_LACKS(text, "display");

    text = printed(an_hour("{'totals':{'system_energy_j':null,'energy_j':null}}"), "energy_j", 0);
    EXPECT_CONTAINS(line_with(text, "Total"), "16.0 Wh+ 100%");
    EXPECT_CONTAINS(text, "Shares are of the listed total");
    EXPECT_LACKS(text, "The rest");
}

Test(report, a_list_of_gpu_clients_does_not_pass_for_the_whole_truth) {
    const char *text =
        printed(an_hour("{'scope':'gpu','omitted':0,'other':{'energy_j':0},'processes':"
                        "[{'pid':9,'name':'WindowServer','gpu_energy_j':7200,'energy_j':null}]}"),
                "energy_j", 0);
    EXPECT_CONTAINS(text, "covers only processes that have a GPU client");
    EXPECT_CONTAINS(line_with(text, "WindowServer"), "2.00 Wh+ 10.0%+");
    EXPECT_CONTAINS(line_with(text, "The rest"), "The rest 18.0 Wh 90.0%");
}

Test(report, apps_that_are_not_read_yet_do_not_pass_for_the_display) {
    const char *text = printed(an_hour("{'apps_measured_s':600}"), "energy_j", 0);
    cr_expect_str_eq(line_with(text, "The rest"), "The rest 4.00 Wh 20.0% 0 s");
}

Test(report, an_empty_range_shows_no_figure) {
    cr_expect_str_eq(
        printed(an_hour("{'from':null,'to':null,'since':5,'until':9}"), nullptr, 0),
        "Nothing is held that far back. The history starts on Tue Jan 01 at 00:00:00.\n");
    EXPECT_CONTAINS(printed(an_hour("{'from':null,'to':null}"), nullptr, 0), "it is sleep");
}
