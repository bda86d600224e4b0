/* CoreFoundation's objects, as the rest of the simulator sees them. They need no machine lock. */
#pragma once

#include <CoreFoundation/CoreFoundation.h>
#include <jansson.h>
#include <stdatomic.h>

#include "common/alloc.h"
#include "common/array.h"

typedef enum {
    CF_ANY,
    CF_STRING,
    CF_NUMBER,
    CF_BOOLEAN,
    CF_DATA,
    CF_ARRAY,
    CF_DICTIONARY,
    CF_SUBSCRIPTION,
} CfType;

constexpr int CF_LIVE = 0x4c495645;

typedef struct {
    uint32_t state; /* CF_LIVE until its last release */
    CfType type;
    atomic_long references;
    bool constant, is_mutable, is_real;
    int64_t integer;
    double real;
    char *bytes; /* with a NUL after them */
    size_t size;
    ARRAY(CFTypeRef) items; /* owned; in a dictionary, each key and then its value */
} CfObject;

/* What would crash or corrupt a program on a Mac ends it here. */
[[noreturn]] [[gnu::format(printf, 1, 2)]]
void misuse(const char *format, ...);

CfObject *cf_create(CfType type);
CfObject *cf_checked(CFTypeRef reference, CfType type, const char *caller);
#define CF_AS(type, object) cf_checked((object), (type), __func__)
size_t cf_live_objects();

/* Each of these gives a new reference. */
CFTypeRef cf_bytes(CfType type, const void *bytes, size_t size);
CFStringRef cf_string(const char *text);
CFNumberRef cf_integer(int64_t value);
CFNumberRef cf_real(double value);
CFMutableArrayRef cf_array();
CFMutableDictionaryRef cf_dictionary();

/* These take over the reference to `value`. */
void cf_append(CFMutableArrayRef array, CFTypeRef value);
void cf_set(CFMutableDictionaryRef dictionary, CFStringRef key, CFTypeRef value);
