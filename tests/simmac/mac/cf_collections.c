/* Arrays and dictionaries, of objects only. */
#include "tests/simmac/mac/cf.h"

const CFArrayCallBacks kCFTypeArrayCallBacks = {};
const CFDictionaryKeyCallBacks kCFTypeDictionaryKeyCallBacks = {};
const CFDictionaryValueCallBacks kCFTypeDictionaryValueCallBacks = {};

static void *collection_create(CfType type, const CFTypeRef *items, size_t count, bool is_mutable) {
    CfObject *collection = cf_create(type);
    collection->is_mutable = is_mutable;
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(&collection->items) = CFRetain(items[i]);
    return collection;
}

static CfObject *mutable_checked(CFTypeRef reference, CfType type, const char *caller) {
    CfObject *collection = cf_checked(reference, type, caller);
    if (!collection->is_mutable)
        misuse("%s was given an immutable collection", caller);
    return collection;
}

static void check_callbacks(const void *given, const void *standard) {
    if (given != standard)
        misuse("only collections with the kCFType callbacks are simulated");
}

static void remove_items(CfObject *collection, size_t index, size_t count) {
    for (size_t i = 0; i < count; i++)
        CFRelease(collection->items.items[index + i]);
    ARRAY_REMOVE(&collection->items, index, count);
}

CFMutableArrayRef cf_array() {
    return collection_create(CF_ARRAY, nullptr, 0, true);
}

void cf_append(CFMutableArrayRef array, CFTypeRef value) {
    CFArrayAppendValue(array, value);
    CFRelease(value);
}

CFTypeID CFArrayGetTypeID() {
    return CF_ARRAY;
}

CFArrayRef CFArrayCreate(CFAllocatorRef allocator, const void **values, CFIndex numValues,
                         const CFArrayCallBacks *callBacks) {
    check_callbacks(callBacks, &kCFTypeArrayCallBacks);
    return collection_create(CF_ARRAY, values, (size_t)numValues, false);
}

CFMutableArrayRef CFArrayCreateMutable(CFAllocatorRef allocator, CFIndex capacity,
                                       const CFArrayCallBacks *callBacks) {
    check_callbacks(callBacks, &kCFTypeArrayCallBacks);
    return cf_array();
}

CFMutableArrayRef CFArrayCreateMutableCopy(CFAllocatorRef allocator, CFIndex capacity,
                                           CFArrayRef theArray) {
    const CfObject *array = CF_AS(CF_ARRAY, theArray);
    return collection_create(CF_ARRAY, array->items.items, array->items.count, true);
}

CFIndex CFArrayGetCount(CFArrayRef theArray) {
    return (CFIndex)CF_AS(CF_ARRAY, theArray)->items.count;
}

static size_t index_checked(const CfObject *array, CFIndex index) {
    if (index < 0 || (size_t)index >= array->items.count)
        misuse("index %ld is outside an array of %zu", index, array->items.count);
    return (size_t)index;
}

const void *CFArrayGetValueAtIndex(CFArrayRef theArray, CFIndex idx) {
    const CfObject *array = CF_AS(CF_ARRAY, theArray);
    return array->items.items[index_checked(array, idx)];
}

void CFArrayAppendValue(CFMutableArrayRef theArray, const void *value) {
    CfObject *array = mutable_checked(theArray, CF_ARRAY, __func__);
    *ARRAY_PUSH(&array->items) = CFRetain(value);
}

void CFArrayRemoveValueAtIndex(CFMutableArrayRef theArray, CFIndex idx) {
    CfObject *array = mutable_checked(theArray, CF_ARRAY, __func__);
    remove_items(array, index_checked(array, idx), 1);
}

CFMutableDictionaryRef cf_dictionary() {
    return collection_create(CF_DICTIONARY, nullptr, 0, true);
}

void cf_set(CFMutableDictionaryRef dictionary, CFStringRef key, CFTypeRef value) {
    CFDictionarySetValue(dictionary, key, value);
    CFRelease(value);
}

CFTypeID CFDictionaryGetTypeID() {
    return CF_DICTIONARY;
}

CFMutableDictionaryRef CFDictionaryCreateMutable(CFAllocatorRef allocator, CFIndex capacity,
                                                 const CFDictionaryKeyCallBacks *keyCallBacks,
                                                 const CFDictionaryValueCallBacks *valueCallBacks) {
    check_callbacks(keyCallBacks, &kCFTypeDictionaryKeyCallBacks);
    check_callbacks(valueCallBacks, &kCFTypeDictionaryValueCallBacks);
    return cf_dictionary();
}

CFMutableDictionaryRef CFDictionaryCreateMutableCopy(CFAllocatorRef allocator, CFIndex capacity,
                                                     CFDictionaryRef theDict) {
    const CfObject *dictionary = CF_AS(CF_DICTIONARY, theDict);
    return collection_create(CF_DICTIONARY, dictionary->items.items, dictionary->items.count, true);
}

CFIndex CFDictionaryGetCount(CFDictionaryRef theDict) {
    return (CFIndex)CF_AS(CF_DICTIONARY, theDict)->items.count / 2;
}

/* The count of items if the key is not there. */
static size_t key_index(const CfObject *dictionary, CFTypeRef key) {
    size_t at = 0;
    CF_AS(CF_ANY, key);
    while (at < dictionary->items.count && !CFEqual(dictionary->items.items[at], key))
        at += 2;
    return at;
}

const void *CFDictionaryGetValue(CFDictionaryRef theDict, const void *key) {
    const CfObject *dictionary = CF_AS(CF_DICTIONARY, theDict);
    size_t at = key_index(dictionary, key);
    return at < dictionary->items.count ? dictionary->items.items[at + 1] : nullptr;
}

Boolean CFDictionaryContainsKey(CFDictionaryRef theDict, const void *key) {
    return CFDictionaryGetValue(theDict, key) != nullptr;
}

Boolean CFDictionaryGetValueIfPresent(CFDictionaryRef theDict, const void *key,
                                      const void **value) {
    const void *found = CFDictionaryGetValue(theDict, key);
    if (found && value)
        *value = found;
    return found != nullptr;
}

/* A dictionary has no order, so both enumerations run against the file's. */
void CFDictionaryGetKeysAndValues(CFDictionaryRef theDict, const void **keys, const void **values) {
    const CfObject *dictionary = CF_AS(CF_DICTIONARY, theDict);
    for (size_t end = dictionary->items.count; end; end -= 2) {
        if (keys)
            *keys++ = dictionary->items.items[end - 2];
        if (values)
            *values++ = dictionary->items.items[end - 1];
    }
}

void CFDictionaryApplyFunction(CFDictionaryRef theDict, CFDictionaryApplierFunction applier,
                               void *context) {
    const CfObject *dictionary = CF_AS(CF_DICTIONARY, theDict);
    for (size_t end = dictionary->items.count; end; end -= 2)
        applier(dictionary->items.items[end - 2], dictionary->items.items[end - 1], context);
}

void CFDictionaryRemoveValue(CFMutableDictionaryRef theDict, const void *key) {
    CfObject *dictionary = mutable_checked(theDict, CF_DICTIONARY, __func__);
    size_t at = key_index(dictionary, key);
    if (at < dictionary->items.count)
        remove_items(dictionary, at, 2);
}

void CFDictionarySetValue(CFMutableDictionaryRef theDict, const void *key, const void *value) {
    CFRetain(key);
    CFRetain(value);
    CFDictionaryRemoveValue(theDict, key);
    CfObject *dictionary = CF_AS(CF_DICTIONARY, theDict);
    *ARRAY_PUSH(&dictionary->items) = key;
    *ARRAY_PUSH(&dictionary->items) = value;
}
