#include "tests/client/fixture.h"

#include <string.h>

Mac *fixture_mac() {
    Mac *mac = mac_create();
    uint64_t python = mac_spawn(mac, 42, "python");
    uint64_t llama = mac_spawn(mac, 43, "llama-server");
    mac_join_app(mac, 42, 7, "Terminal");
    mac_set(mac, "processes.42.script", "'train.py'");
    mac_set(mac, "processes.43.memory_bytes", "%lld", 300LL << 20);
    mac_set(mac, "processes.43.resident_bytes", "%lld", 40LL << 30);
    mac_baseline(mac);
    for (int i = 0; i < 10; i++) {
        mac_use_gpu(mac, python, 0.6);
        mac_use_gpu(mac, llama, 0.2);
        mac_use_cpu(mac, 42, 0.5, 2);
        mac_read(mac, (MacStep){.gpu_j = 20, .gpu_busy = 0.9, .gpu_state = 2});
    }
    return mac;
}

Terminal screen_open(int columns) {
    program_utf8_locale();
    setenv("TZ", "UTC", 1);
    FILE *out = tmpfile();
    REQUIRE(out, "no temporary file");
    return (Terminal){out, .is_terminal = columns > 0, .utf8 = true, .columns = columns};
}

const char *screen_text(Terminal *screen) {
    size_t size = (size_t)ftell(screen->out);
    char *text = scratch_keep(alloc_zeroed(size + 1, 1));
    fseek(screen->out, 0, SEEK_SET);
    REQUIRE(fread(text, 1, size, screen->out) == size, "cannot read the screen");
    fclose(screen->out);
    return text;
}

int widest_line(const char *text) {
    int widest = 0;
    while (*text) {
        int length = (int)strcspn(text, "\n");
        int width = terminal_text_width(scratch_format("%.*s", length, text));
        widest = width > widest ? width : widest;
        text += length + (text[length] != '\0');
    }
    return widest;
}

const char *line_with(const char *text, const char *part) {
    const char *start = strstr(text, part);
    REQUIRE(start, "no \"%s\" in:\n%s", part, text);
    while (start > text && start[-1] != '\n')
        start--;
    char *line = scratch_keep(alloc_zeroed(strlen(start) + 1, 1));
    for (size_t size = 0; *start && *start != '\n'; start++)
        if (*start != ' ' || (size > 0 && line[size - 1] != ' '))
            line[size++] = *start;
    return line;
}

size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

Outcome run_shell(const char *script) {
    return RUN("/bin/sh", "-c", scratch_format("cd \"$HOME\" && %s", script), GPUPROCCTL);
}
