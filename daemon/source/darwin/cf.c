#include "daemon/source/darwin/cf.h"

#include <string.h>

#include "common/text.h"

static bool has_type(CFTypeRef value, CFTypeID type) {
    return value && CFGetTypeID(value) == type;
}

bool cf_is_dictionary(CFTypeRef value) {
    return has_type(value, CFDictionaryGetTypeID());
}

CFTypeRef cf_member(CFTypeRef dictionary, CFStringRef key) {
    return key && cf_is_dictionary(dictionary) ? CFDictionaryGetValue(dictionary, key) : nullptr;
}

CFTypeRef cf_member_named(CFTypeRef dictionary, const char *key) {
    CFStringRef string = CFStringCreateWithCString(nullptr, key, kCFStringEncodingUTF8);
    CFTypeRef member = cf_member(dictionary, string);
    cf_release(string);
    return member;
}

CFIndex cf_array_count(CFTypeRef array) {
    return has_type(array, CFArrayGetTypeID()) ? CFArrayGetCount(array) : -1;
}

bool cf_is(CFTypeRef value, CFStringRef text) {
    return value && CFEqual(value, text);
}

bool cf_unsigned(CFTypeRef number, uint64_t *value) {
    int64_t found = 0;
    if (!has_type(number, CFNumberGetTypeID()) ||
        !CFNumberGetValue(number, kCFNumberSInt64Type, &found) || found < 0)
        return false;
    *value = (uint64_t)found;
    return true;
}

bool cf_text(CFTypeRef string, char *text, size_t text_bytes) {
    char whole[256];
    text[0] = '\0';
    if (!has_type(string, CFStringGetTypeID()) ||
        !CFStringGetCString(string, whole, sizeof whole, kCFStringEncodingUTF8))
        return false;
    text_copy(text, text_bytes, whole, sizeof whole);
    return true;
}

bool cf_data_entry(CFTypeRef data, size_t index, void *entry, size_t entry_bytes) {
    if (!has_type(data, CFDataGetTypeID()) || index >= (size_t)CFDataGetLength(data) / entry_bytes)
        return false;
    memcpy(entry, CFDataGetBytePtr(data) + index * entry_bytes, entry_bytes);
    return true;
}

void io_release(io_object_t object) {
    if (object)
        IOObjectRelease(object);
}

io_iterator_t io_services_of_class(const char *class_name) {
    io_iterator_t services = IO_OBJECT_NULL;
    CFDictionaryRef matching = IOServiceMatching(class_name); /* consumed below, even on failure */
    if (!matching ||
        IOServiceGetMatchingServices(kIOMainPortDefault, matching, &services) != KERN_SUCCESS)
        return IO_OBJECT_NULL;
    return services;
}

CFTypeRef io_copy_property(io_registry_entry_t entry, CFStringRef key) {
    return entry ? IORegistryEntryCreateCFProperty(entry, key, nullptr, 0) : nullptr;
}

CFDictionaryRef io_copy_properties(io_registry_entry_t entry) {
    CFMutableDictionaryRef properties = nullptr;
    if (!entry || IORegistryEntryCreateCFProperties(entry, &properties, nullptr, 0) != KERN_SUCCESS)
        return nullptr;
    return properties;
}

io_object_t io_next(io_iterator_t iterator) {
    if (!iterator)
        return IO_OBJECT_NULL;
    /* IOKit gives 0 for a failed call as for the end. Only the end gives it twice. */
    io_object_t next = IOIteratorNext(iterator);
    return next ? next : IOIteratorNext(iterator);
}
