/* What --listen and a Host header may say. Nothing here opens a socket or looks up a name. */
#include "client/web/address.h"

#include <string.h>
#include <unistd.h>

#include "tests/web/fixture.h"

TestSuite(address, .timeout = SUITE_TIMEOUT_S);

static Address parsed(const char *typed) {
    Address address;
    Problem problem;
    REQUIRE(address_parse(&address, typed, &problem), "%s", problem.text);
    return address;
}

Test(address, is_loopback_unless_another_host_is_named) {
    const struct {
        const char *typed, *url;
        bool is_loopback;
    } cases[] = {
        {"9000", "http://127.0.0.1:9000/", true},
        {":9000", "http://127.0.0.1:9000/", true},
        {" LocalHost\r\n", "http://127.0.0.1:7478/", true},
        {"http://localhost:9000/", "http://127.0.0.1:9000/", true},
        {"::1", "http://[::1]:7478/", true},
        {"[::1]:9000", "http://[::1]:9000/", true},
        {"0.0.0.0", "http://127.0.0.1:7478/", false},
        {"[::]:9000", "http://[::1]:9000/", false},
        {"192.0.2.7:9000", "http://192.0.2.7:9000/", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Address address = parsed(cases[i].typed);
        char url[2 * HOST_BYTES];
        address_url(&address, url, sizeof url);
        cr_expect_str_eq(url, cases[i].url);
        cr_expect_eq(address_is_loopback(&address), cases[i].is_loopback, "%s", cases[i].typed);
    }
}

Test(address, refuses_what_is_none) {
    for (Args typed = ARGS("", ":", "65536", "localhost:web", "a/b", "[::1", "*:9000"); *typed;
         typed++) {
        Problem problem;
        cr_expect_not(address_parse(&(Address){}, *typed, &problem), "%s", *typed);
        EXPECT_CONTAINS(problem.text, *typed);
    }
}

Test(address, answers_to_its_own_names_only) {
    char own[HOST_BYTES] = "";
    gethostname(own, sizeof own - 1);
    Address loopback = parsed("9000"), every = parsed("0.0.0.0");
    const struct {
        const char *host;
        bool on_loopback, on_every;
    } cases[] = {
        {"LOCALHOST:1234", true, true},
        {"127.0.0.1", true, true},
        {"[::1]:9000", true, true},
        {"mac1.test:9000", true, true},
        {"mac1.test.:9000", true, true},
        {"192.0.2.7:9000", false, true},
        {"site.test", false, false},
        {"localhost.site.test", false, false},
        {"127.0.0.1.site.test", false, false},
        {scratch_format("%s.site.test", own), false, false},
        {"", false, false},
        {nullptr, false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Args also = ARGS("Mac1.test");
        cr_expect_eq(address_answers_to(&loopback, cases[i].host, also), cases[i].on_loopback,
                     "case %zu", i);
        cr_expect_eq(address_answers_to(&every, cases[i].host, also), cases[i].on_every, "case %zu",
                     i);
    }
    cr_expect(address_answers_to(&every, own, nullptr));
    own[strcspn(own, ".")] = '\0';
    cr_expect(address_answers_to(&every, scratch_format("%s.local:7478", own), nullptr));
}
