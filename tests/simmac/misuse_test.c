/* What would crash or corrupt a program on a Mac must end it on the simulator. */
#include <IOKit/IOKitLib.h>
#include <signal.h>

#include "tests/simmac/simmac.h"
#include "tests/support/support.h"

static io_service_t service;

static void set_up() {
    /* The simulator's last words are expected. */
    REQUIRE(freopen("/dev/null", "w", stderr), "cannot silence stderr");
    simmac_apply_text("{'registry':[{'class':'Widget','id':4294968000,"
                      "'properties':{'list':[1],'table':{'key':'text'}}}]}");
    service = IOServiceGetMatchingService(0, IOServiceMatching("Widget"));
    REQUIRE(service, "there is no service");
}

static CFTypeRef property(CFStringRef key) {
    CFTypeRef value = IORegistryEntryCreateCFProperty(service, key, nullptr, 0);
    REQUIRE(value, "there is no such property");
    return value;
}

TestSuite(misuse, .init = set_up, .timeout = 120);
#define ABORTS(name) Test(misuse, name, .signal = SIGABRT)

Test(misuse, the_same_calls_used_rightly_do_not_abort) {
    CFTypeRef table = property(CFSTR("table"));
    CFStringRef text = CFRetain(CFDictionaryGetValue(table, CFSTR("key")));
    CFRelease(table);
    cr_assert_eq(CFStringGetLength(text), 4);
    CFRelease(text);
    IOObjectRelease(service);
    cr_assert_eq(simmac_leaks(), 0);
}

ABORTS(releasing_twice) {
    CFTypeRef list = property(CFSTR("list"));
    CFRelease(list);
    CFRelease(list);
}

ABORTS(releasing_null) {
    CFRelease(nullptr);
}

ABORTS(using_a_borrowed_value_after_its_owner) {
    CFTypeRef table = property(CFSTR("table"));
    CFStringRef text = CFDictionaryGetValue(table, CFSTR("key"));
    CFRelease(table);
    CFStringGetLength(text);
}

ABORTS(releasing_a_borrowed_value) {
    CFTypeRef table = property(CFSTR("table"));
    CFRelease(CFDictionaryGetValue(table, CFSTR("key")));
    CFRelease(table);
}

ABORTS(a_wrong_type) {
    CFDictionaryGetCount(property(CFSTR("list")));
}

ABORTS(an_index_past_the_end) {
    CFArrayGetValueAtIndex(property(CFSTR("list")), 1);
}

ABORTS(changing_an_immutable_dictionary) {
    CFDictionaryRemoveValue((CFMutableDictionaryRef)property(CFSTR("table")), CFSTR("key"));
}

ABORTS(releasing_a_matching_dictionary_that_a_failed_call_consumed) {
    CFDictionaryRef matching = IOServiceMatching("Widget");
    simmac_fail("IOServiceGetMatchingService", 0, 1);
    IOServiceGetMatchingService(0, matching);
    CFRelease(matching);
}

ABORTS(using_a_released_port) {
    io_name_t name;
    IOObjectRelease(service);
    IORegistryEntryGetName(service, name);
}

ABORTS(a_port_of_the_wrong_kind) {
    IOIteratorNext(service);
}

ABORTS(freeing_a_kernel_buffer_by_its_count_of_words) {
    natural_t cores;
    processor_info_array_t ticks;
    mach_msg_type_number_t words;
    host_processor_info(mach_host_self(), PROCESSOR_CPU_LOAD_INFO, &cores, &ticks, &words);
    vm_deallocate(mach_task_self(), (vm_address_t)ticks, words);
}

ABORTS(naming_a_call_that_is_not_simulated) {
    simmac_fail("proc_pid", 0, 1);
}
