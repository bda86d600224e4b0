/* CoreFoundation values and IOKit handles. Drivers may leave out any property or change its type,
 * so all of these take nullptr, and check the type that CoreFoundation would not. */
#pragma once

#include <CoreFoundation/CoreFoundation.h>
#include <IOKit/IOKitLib.h>
#include <stdint.h>

/* Inline, so that clang's analyser follows it. */
static inline void cf_release(CFTypeRef value) {
    if (value)
        CFRelease(value);
}

/* Borrowed, or nullptr. */
CFTypeRef cf_member(CFTypeRef dictionary, CFStringRef key);
CFTypeRef cf_member_named(CFTypeRef dictionary, const char *key);
/* -1 if it is not an array. */
CFIndex cf_array_count(CFTypeRef array);
bool cf_is_dictionary(CFTypeRef value);
bool cf_is(CFTypeRef value, CFStringRef text);

/* False for a negative number too. */
bool cf_unsigned(CFTypeRef number, uint64_t *value);
/* Valid UTF-8, cut to fit. Empty on failure. */
bool cf_text(CFTypeRef string, char *text, size_t text_bytes);
/* Copies the entry at `index` of a CFData that holds a table. False past its end. */
bool cf_data_entry(CFTypeRef data, size_t index, void *entry, size_t entry_bytes);

void io_release(io_object_t object);
/* The caller releases these three. An iterator of 0 is empty. */
io_iterator_t io_services_of_class(const char *class_name);
CFTypeRef io_copy_property(io_registry_entry_t entry, CFStringRef key);
CFDictionaryRef io_copy_properties(io_registry_entry_t entry);
/* 0 at the end. */
io_object_t io_next(io_iterator_t iterator);
