#include <string.h>
#include <unistd.h>

#include "daemon/recording/recording.h"
#include "tests/support/support.h"

#define HEADER "{'format':'gpuproc-recording','version':1}\n"
#define CLOCKS "'time':1800000000,'awake_ns':5,'elapsed_ns':9"
#define START HEADER "{" CLOCKS "}\n"

static Reading last;
static Problem problem;
static int count;

static void finish() {
    reading_finish(&last);
}

TestSuite(reader, .fini = finish, .timeout = 120);

/* Returns how the file ended. */
static RecordingStatus replay_file(const char *path) {
    RecordingHeader header;
    count = 0;
    problem.text[0] = '\0';
    RecordingReader *reader = recording_open(path, &header, &problem);
    RecordingStatus status = RECORDING_BAD;
    while (reader && (status = recording_read(reader, &last, &problem)) == RECORDING_READING)
        count++;
    recording_close(reader);
    return status;
}

static const char *write_quoted(const char *text) {
    char *json = scratch_keep(alloc_string(text));
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return scratch_write("in.jsonl", json);
}

static RecordingStatus replay(const char *text) {
    return replay_file(write_quoted(text));
}

Test(reader, files_saved_by_editors_read_the_same) {
#define BODY(counter) "{" CLOCKS ",'clients':{'7':{'pid':5.0,'queues_ns':[" counter "]}}}"
    static const char *const files[] = {
        HEADER BODY("1000000000") "\n{}\n",
        HEADER BODY("1e9") "\n{}",
        "\xEF\xBB\xBF" HEADER BODY("1000000000.0") "\n{ }\n\n\n",
        "\r\n{ 'version': 1.0, 'format': 'gpuproc-recording' }\r\n\r\n\t" BODY(
            "1E+9") " \r\n{}\r\n",
        HEADER BODY("1e9") "\n{'new':[1],'gauges':{'new':'x'},'clients':{'7':{'new':{}}}}\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        cr_assert_eq(replay(files[i]), RECORDING_END, "file %zu: %s", i, problem.text);
        cr_assert(count == 2 && last.clients.count == 1 && last.queues_ns.count == 1);
        cr_expect(last.clients.items[0].pid == 5 && last.queues_ns.items[0] == 1000000000);
    }
}

Test(reader, a_last_line_torn_anywhere_is_dropped) {
    const char *line = "{'time':1.8e9,'tick':false,'apps':{'1':{'name':'é}\\u00e9'},'2':null}}";
    for (int bytes = 1; bytes < (int)strlen(line); bytes++)
        for (int newline = 0; newline < 2; newline++) {
            const char *text = scratch_format(START "%.*s%s", bytes, line, newline ? "\r\n" : "");
            REQUIRE(replay(text) == RECORDING_TORN && count == 1, "%s: %s", text, problem.text);
        }
    EXPECT_CONTAINS(problem.text, "in.jsonl: line 3: the last line is unfinished");
}

Test(reader, a_bad_file_names_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {"", "not a gpuproc recording: it is empty"},
        {"my notes\n", "line 1: not a gpuproc recording"},
        {"{'format':'other'}\n", "line 1: not a gpuproc recording"},
        {"{\n'format':'gpuproc-recording'\n}\n", "on one line"},
        {"\x1F\x8B\x08", "compressed"},
        {"\xFF\xFE{", "UTF-16"},
        {"{'format':'gpuproc-recording','version':2}", "line 1: version 2 is newer"},
        {"{'format':'gpuproc-recording'}", "version must be 1, not absent"},
        {"{'format':'gpuproc-recording','version':1,'interval_s':0}", "interval_s must be"},
        {"{'format':'gpuproc-recording','version':1,'machine':{'gpu_freq_mhz':['x']}}",
         "machine.gpu_freq_mhz must be a list"},
        {HEADER "{'awake_ns':1,'elapsed_ns':1}", "line 2: time is missing"},
        {START "{'awake_ns':null}", "line 3: awake_ns is missing"},
        {START "\n\n{'awake_ns':4}", "line 5: awake_ns runs back, from 5 to 4"},
        {START "{'elapsed_ns':8}", "elapsed_ns runs back"},
        {START "{'time':1800000000000}", "time must be a time in Unix seconds"},
        {START "{'tick':0}", "tick must be true or false, not 0"},
        {START "{'time':\n{}\n", "line 3: not JSON"},
        {START "{'time':oops}", "line 3: not JSON"},
        {START "the end\n", "line 3: not JSON"},
        {START "[1]\n", "line 3: a reading must be an object, not [1]"},
        {START START, "line 3: a second header"},
        {START "{'clients':[]}", "clients must be an object"},
        {START "{'clients':{'1':7}}", "clients.1 must be an object, not 7"},
        {START "{'clients':{'x\\u001b':{}}}", "clients.x? is not a valid id"},
        {START "{'clients':{'1':{'queues_ns':[1,-2]}}}", "clients.1.queues_ns must be a whole"},
        {START "{'processes':{'07':{}}}", "processes.07 is not a valid id"},
        {START "{'processes':{'2147483648':{}}}", "is not a valid id"},
        {START "{'processes':{'7':{'threads':1.5}}}", "processes.7.threads must be a whole"},
        {START "{'processes':{'7':{'threads':'1'}}}", "from 0 up, not \"1\""},
        {START "{'processes':{'7':{'name':1}}}", "processes.7.name must be text"},
        {START "{'energy':{'gpu':{'nj':-1}}}", "energy.gpu.nj must be a whole number from 0 up"},
        {START "{'gauges':5}", "gauges must be an object"},
        {START "{'gauges':{'fan_rpm':'fast'}}", "gauges.fan_rpm must be a number"},
        {START "{'gpu_states':{'OFF':true}}", "gpu_states.OFF must be"},
        {START "{'cpu_clusters':{'E':{'states':['IDLE']}}}", "as many ticks as states"},
        {START "{'read_ns':{'gauges':'x'}}", "read_ns.gauges must be"},
        {START "{'errors':{'clients':5}}", "errors.clients must be text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(replay(cases[i][0]), RECORDING_BAD, "%s", cases[i][0]);
        EXPECT_CONTAINS(problem.text, "in.jsonl: line ");
        EXPECT_CONTAINS(problem.text, cases[i][1]);
    }
}

Test(reader, a_folder_or_a_missing_file_is_named) {
    cr_expect_eq(replay_file(scratch_folder()), RECORDING_BAD);
    EXPECT_CONTAINS(problem.text, scratch_format("%s: is a folder", scratch_folder()));
    cr_expect_eq(replay_file(scratch_path("none")), RECORDING_BAD);
    EXPECT_CONTAINS(problem.text, "none: No such file");
}

static const char *many_keys(const char *section, int keys, const char *value) {
    Buffer text = {};
    buffer_append_text(&text, scratch_format(START "{'%s':{", section));
    for (int i = keys; i > 0; i--)
        buffer_append_text(&text, scratch_format("'%d':%s%s", i, value, i > 1 ? "," : "}}"));
    *ARRAY_PUSH(&text) = '\0';
    return scratch_keep(text.items);
}

Test(reader, limits_hold_to_the_last_entry) {
    cr_expect_eq(replay(many_keys("apps", RECORDING_MAX_ENTRIES, "{}")), RECORDING_END);
    cr_expect_eq(replay(many_keys("apps", RECORDING_MAX_ENTRIES + 1, "{}")), RECORDING_BAD);
    EXPECT_CONTAINS(problem.text, "apps has more than 32768 entries");
    cr_expect_eq(replay(many_keys("gpu_states", MAX_STATES, "1")), RECORDING_END);
    cr_expect_eq(replay(many_keys("gpu_states", MAX_STATES + 1, "1")), RECORDING_BAD);
    cr_expect_eq(replay(many_keys("cpu_clusters", MAX_STATES + 1, "{}")), RECORDING_BAD);
    cr_expect_eq(replay_file("/dev/zero"), RECORDING_BAD);
    EXPECT_CONTAINS(problem.text, "line 1: the line is longer than 16 MiB");
}

Test(reader, what_was_removed_does_not_come_back) {
    replay(START "{'processes':{'7':{'id':1,'script':'a.py','threads':2}},"
                 " 'energy':{'gpu':{'nj':1,'at_ns':2}},'gpu_states':{'OFF':1}}\n"
                 "{'processes':{'7':null},'energy':null,'gpu_states':null}\n"
                 "{'processes':{'7':{'id':2}},'energy':{'gpu':{'nj':3}},'gpu_states':{'P1':1}}\n");
    cr_assert_eq(count, 4, "%s", problem.text);
    cr_expect_eq(last.processes.items[0].script[0], '\0');
    cr_expect_eq(last.processes.items[0].counters[LIFETIME_THREADS], UNREAD);
    cr_expect_eq(last.rails[RAIL_GPU].at_ns, UNREAD);
    cr_expect_eq(last.gpu_states.count, 1);
}

Test(reader, one_time_or_reason_can_stand_for_a_section) {
    const char *text = START "{'gauges':{'fan_rpm':0,'gpu_temp_c':50},'read_ns':{'gauges':3},"
                             " 'errors':{'energy':'no rails'}}\n";
    const Part *fan = &last.parts[PART_GAUGE + SYSTEM_FAN];
    replay(text);
    cr_expect(fan->state == PART_READ && fan->read_ns == 3);
    cr_expect_str_eq(last.parts[PART_RAIL + RAIL_ANE].reason, "no rails");
    cr_expect_str_eq(last.parts[PART_CLIENTS].reason, "the recording does not hold it");
    replay(scratch_format("%s{'read_ns':{'gauges':{'gpu_temp_c':4}}}", text));
    cr_expect_eq(fan->read_ns, 5);
    cr_expect_eq(last.parts[PART_GAUGE + SYSTEM_GPU_TEMP].read_ns, 4);
}

Test(reader, a_pipe_gives_each_reading_as_soon_as_its_line_is_whole) {
    const char *start = scratch_read(write_quoted(START "{'awake"));
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], start, strlen(start)) > 0);
    RecordingHeader header;
    RecordingReader *reader =
        recording_open(scratch_format("/dev/fd/%d", ends[0]), &header, &problem);
    cr_assert_not_null(reader, "%s", problem.text);
    cr_expect_eq(recording_read(reader, &last, &problem), RECORDING_READING);
    cr_assert(write(ends[1], "_ns\":6}\n", 8) == 8);
    cr_expect_eq(recording_read(reader, &last, &problem), RECORDING_READING);
    cr_expect_eq(last.clocks.awake_ns, 6);
    close(ends[1]);
    cr_expect_eq(recording_read(reader, &last, &problem), RECORDING_END);
    recording_close(reader);
}
