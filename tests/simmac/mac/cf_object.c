/* The life of an object: counted, checked at each use, and remembered for a while after it ends. */
#include "tests/simmac/mac/cf.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

constexpr int REMEMBERED_OBJECTS = 8192;
constexpr int CONSTANT_BUCKETS = 256;

static const char *const type_names[] = {"object", "CFString", "CFNumber",     "CFBoolean",
                                         "CFData", "CFArray",  "CFDictionary", "subscription"};

static struct {
    pthread_mutex_t lock;
    atomic_size_t live;
    CfObject *ended[REMEMBERED_OBJECTS];
    size_t next_ended;
    ARRAY(CfObject *) constants[CONSTANT_BUCKETS];
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

const CFAllocatorRef kCFAllocatorDefault = nullptr;

void misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("simmac: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

CfObject *cf_create(CfType type) {
    CfObject *object = alloc_zeroed(1, sizeof *object);
    object->state = CF_LIVE;
    object->type = type;
    atomic_init(&object->references, 1);
    atomic_fetch_add_explicit(&heap.live, 1, memory_order_relaxed);
    return object;
}

CfObject *cf_checked(CFTypeRef reference, CfType type, const char *caller) {
    CfObject *object = (CfObject *)reference;
    if (!object)
        misuse("%s was given NULL for a %s", caller, type_names[type]);
    if (object->state != CF_LIVE)
        misuse("%s was given a released object", caller);
    if (type != CF_ANY && object->type != type)
        misuse("%s was given a %s for a %s", caller, type_names[object->type], type_names[type]);
    return object;
}

size_t cf_live_objects() {
    return heap.live;
}

CFTypeID CFGetTypeID(CFTypeRef cf) {
    return CF_AS(CF_ANY, cf)->type;
}

CFIndex CFGetRetainCount(CFTypeRef cf) {
    return CF_AS(CF_ANY, cf)->references;
}

CFTypeRef CFRetain(CFTypeRef cf) {
    CfObject *object = CF_AS(CF_ANY, cf);
    if (!object->constant)
        object->references++;
    return cf;
}

void CFRelease(CFTypeRef cf) {
    CfObject *object = CF_AS(CF_ANY, cf);
    if (object->constant || --object->references > 0)
        return;
    for (size_t i = 0; i < object->items.count; i++)
        CFRelease(object->items.items[i]);
    ARRAY_FREE(&object->items);
    free(object->bytes);
    object->bytes = nullptr;
    object->state = 0;
    atomic_fetch_sub_explicit(&heap.live, 1, memory_order_relaxed);

    pthread_mutex_lock(&heap.lock);
    CfObject **place = &heap.ended[heap.next_ended++ % REMEMBERED_OBJECTS];
    CfObject *forgotten = *place;
    *place = object;
    pthread_mutex_unlock(&heap.lock);
    free(forgotten);
}

static bool same_items(const CfObject *left, const CfObject *right) {
    if (left->items.count != right->items.count)
        return false;
    bool keyed = left->type == CF_DICTIONARY;
    for (size_t i = keyed; i < left->items.count; i += 1 + keyed) {
        CFTypeRef other =
            keyed ? CFDictionaryGetValue((CFDictionaryRef)right, left->items.items[i - 1])
                  : right->items.items[i];
        if (!other || !CFEqual(left->items.items[i], other))
            return false;
    }
    return true;
}

Boolean CFEqual(CFTypeRef cf1, CFTypeRef cf2) {
    const CfObject *left = CF_AS(CF_ANY, cf1);
    const CfObject *right = CF_AS(CF_ANY, cf2);
    if (left == right || left->type != right->type)
        return left == right;
    if (left->bytes)
        return left->size == right->size && memcmp(left->bytes, right->bytes, left->size) == 0;
    if (left->type == CF_NUMBER || left->type == CF_BOOLEAN)
        return left->integer == right->integer && left->real == right->real;
    return same_items(left, right);
}

CFStringRef __CFStringMakeConstantString(const char *cStr) {
    size_t size = strlen(cStr);
    size_t bucket = (size * 31 + (unsigned char)cStr[size / 2]) % CONSTANT_BUCKETS;
    CfObject *found = nullptr;
    pthread_mutex_lock(&heap.lock);
    for (size_t i = 0; i < heap.constants[bucket].count && !found; i++)
        if (strcmp(heap.constants[bucket].items[i]->bytes, cStr) == 0)
            found = heap.constants[bucket].items[i];
    if (!found) {
        found = (CfObject *)cf_string(cStr);
        found->constant = true;
        heap.live--;
        *ARRAY_PUSH(&heap.constants[bucket]) = found;
    }
    pthread_mutex_unlock(&heap.lock);
    return (CFStringRef)found;
}
