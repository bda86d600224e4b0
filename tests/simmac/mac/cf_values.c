/* Strings, data, numbers and booleans. */
#include "tests/simmac/mac/cf.h"

#include <string.h>
#include <strings.h>

CFTypeRef cf_bytes(CfType type, const void *bytes, size_t size) {
    CfObject *object = cf_create(type);
    object->bytes = alloc_zeroed(size + 1, 1);
    object->size = size;
    if (size)
        memcpy(object->bytes, bytes, size);
    return object;
}

CFStringRef cf_string(const char *text) {
    return cf_bytes(CF_STRING, text, strlen(text));
}

CFTypeID CFStringGetTypeID() {
    return CF_STRING;
}

/* Of the UTF-8 character that starts with this byte. */
static size_t character_bytes(char first) {
    unsigned char byte = (unsigned char)first;
    return 1U + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
}

static CFIndex utf16_units(size_t utf8_bytes) {
    return utf8_bytes == 4 ? 2 : 1;
}

static bool fits_encoding(const char *text, CFStringEncoding encoding) {
    while (encoding != kCFStringEncodingUTF8 && *text)
        if (*text++ & 0x80)
            return false;
    return true;
}

CFStringRef CFStringCreateWithCString(CFAllocatorRef alloc, const char *cStr,
                                      CFStringEncoding encoding) {
    json_t *valid = fits_encoding(cStr, encoding) ? json_string(cStr) : nullptr;
    CFStringRef string = valid ? cf_string(cStr) : nullptr;
    json_decref(valid);
    return string;
}

CFIndex CFStringGetLength(CFStringRef theString) {
    const CfObject *string = CF_AS(CF_STRING, theString);
    CFIndex units = 0;
    for (size_t at = 0; at < string->size; at += character_bytes(string->bytes[at]))
        units += utf16_units(character_bytes(string->bytes[at]));
    return units;
}

CFIndex CFStringGetMaximumSizeForEncoding(CFIndex length, CFStringEncoding encoding) {
    return encoding == kCFStringEncodingUTF8 ? 3 * length : length;
}

Boolean CFStringGetCString(CFStringRef theString, char *buffer, CFIndex bufferSize,
                           CFStringEncoding encoding) {
    const CfObject *string = CF_AS(CF_STRING, theString);
    if (bufferSize < 1)
        return false;
    bool fits = (CFIndex)string->size < bufferSize && fits_encoding(string->bytes, encoding);
    memcpy(buffer, fits ? string->bytes : "", fits ? string->size + 1 : 1);
    return fits;
}

/* A Mac may return nullptr for any string, so a caller must cope with it. */
const char *CFStringGetCStringPtr(CFStringRef theString, CFStringEncoding encoding) {
    const CfObject *string = CF_AS(CF_STRING, theString);
    return string->constant && fits_encoding(string->bytes, encoding) ? string->bytes : nullptr;
}

static void check_range(CFRange range, CFIndex length, const char *caller) {
    if (range.location < 0 || range.length < 0 || range.location + range.length > length)
        misuse("%s was given a range out of bounds", caller);
}

CFIndex CFStringGetBytes(CFStringRef theString, CFRange range, CFStringEncoding encoding,
                         UInt8 lossByte, Boolean isExternalRepresentation, UInt8 *buffer,
                         CFIndex maxBufLen, CFIndex *usedBufLen) {
    check_range(range, CFStringGetLength(theString), __func__);
    const char *next = CF_AS(CF_STRING, theString)->bytes;
    for (CFIndex skipped = 0; skipped < range.location; next += character_bytes(*next))
        skipped += utf16_units(character_bytes(*next));
    CFIndex converted = 0;
    CFIndex used = 0;
    while (converted < range.length) {
        size_t size = character_bytes(*next);
        bool lost = size > 1 && encoding != kCFStringEncodingUTF8;
        CFIndex written = lost ? 1 : (CFIndex)size;
        if ((lost && !lossByte) || (buffer && used + written > maxBufLen))
            break;
        if (buffer)
            memcpy(buffer + used, lost ? (const void *)&lossByte : next, (size_t)written);
        used += written;
        converted += utf16_units(size);
        next += size;
    }
    if (usedBufLen)
        *usedBufLen = used;
    return converted;
}

CFComparisonResult CFStringCompare(CFStringRef theString1, CFStringRef theString2,
                                   CFStringCompareFlags compareOptions) {
    const char *left = CF_AS(CF_STRING, theString1)->bytes;
    const char *right = CF_AS(CF_STRING, theString2)->bytes;
    int order =
        compareOptions & kCFCompareCaseInsensitive ? strcasecmp(left, right) : strcmp(left, right);
    return (order > 0) - (order < 0);
}

Boolean CFStringHasPrefix(CFStringRef theString, CFStringRef prefix) {
    const CfObject *part = CF_AS(CF_STRING, prefix);
    return strncmp(CF_AS(CF_STRING, theString)->bytes, part->bytes, part->size) == 0 && part->size;
}

Boolean CFStringHasSuffix(CFStringRef theString, CFStringRef suffix) {
    const CfObject *whole = CF_AS(CF_STRING, theString);
    const CfObject *part = CF_AS(CF_STRING, suffix);
    return part->size && part->size <= whole->size &&
           strcmp(whole->bytes + whole->size - part->size, part->bytes) == 0;
}

CFTypeID CFDataGetTypeID() {
    return CF_DATA;
}

CFDataRef CFDataCreate(CFAllocatorRef allocator, const UInt8 *bytes, CFIndex length) {
    return cf_bytes(CF_DATA, bytes, (size_t)length);
}

CFIndex CFDataGetLength(CFDataRef theData) {
    return (CFIndex)CF_AS(CF_DATA, theData)->size;
}

const UInt8 *CFDataGetBytePtr(CFDataRef theData) {
    return (const UInt8 *)CF_AS(CF_DATA, theData)->bytes;
}

void CFDataGetBytes(CFDataRef theData, CFRange range, UInt8 *buffer) {
    check_range(range, CFDataGetLength(theData), __func__);
    memcpy(buffer, CFDataGetBytePtr(theData) + range.location, (size_t)range.length);
}

CFNumberRef cf_integer(int64_t value) {
    CfObject *number = cf_create(CF_NUMBER);
    number->integer = value;
    number->real = (double)value;
    return (CFNumberRef)number;
}

CFNumberRef cf_real(double value) {
    CfObject *number = cf_create(CF_NUMBER);
    number->is_real = true;
    number->real = value;
    number->integer = value > -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MAX;
    return (CFNumberRef)number;
}

/* The fixed-width type that a C type's name stands for. */
static CFNumberType fixed_type(CFNumberType type) {
    static const CFNumberType named[] = {
        kCFNumberSInt8Type,  kCFNumberSInt16Type,  kCFNumberSInt32Type,  kCFNumberSInt64Type,
        kCFNumberSInt64Type, kCFNumberFloat32Type, kCFNumberFloat64Type, kCFNumberSInt64Type,
    };
    if (type < kCFNumberSInt8Type || type > kCFNumberCFIndexType)
        misuse("%ld is not a CFNumberType", type);
    return type < kCFNumberCharType ? type : named[type - kCFNumberCharType];
}

CFTypeID CFNumberGetTypeID() {
    return CF_NUMBER;
}

CFNumberRef CFNumberCreate(CFAllocatorRef allocator, CFNumberType theType, const void *valuePtr) {
    switch (fixed_type(theType)) {
    case kCFNumberSInt8Type:
        return cf_integer(*(const int8_t *)valuePtr);
    case kCFNumberSInt16Type:
        return cf_integer(*(const int16_t *)valuePtr);
    case kCFNumberSInt32Type:
        return cf_integer(*(const int32_t *)valuePtr);
    case kCFNumberSInt64Type:
        return cf_integer(*(const int64_t *)valuePtr);
    case kCFNumberFloat32Type:
        return cf_real(*(const float *)valuePtr);
    default:
        return cf_real(*(const double *)valuePtr);
    }
}

/* Writes the nearest that fits, and tells whether it is exact. */
Boolean CFNumberGetValue(CFNumberRef number, CFNumberType theType, void *valuePtr) {
    const CfObject *from = CF_AS(CF_NUMBER, number);
    bool whole = (double)from->integer == from->real;
    switch (fixed_type(theType)) {
    case kCFNumberSInt8Type:
        return (*(int8_t *)valuePtr = (int8_t)from->integer) == from->integer && whole;
    case kCFNumberSInt16Type:
        return (*(int16_t *)valuePtr = (int16_t)from->integer) == from->integer && whole;
    case kCFNumberSInt32Type:
        return (*(int32_t *)valuePtr = (int32_t)from->integer) == from->integer && whole;
    case kCFNumberSInt64Type:
        *(int64_t *)valuePtr = from->integer;
        return whole;
    case kCFNumberFloat32Type:
        return (*(float *)valuePtr = (float)from->real) == from->real;
    default:
        *(double *)valuePtr = from->real;
        return true;
    }
}

Boolean CFNumberIsFloatType(CFNumberRef number) {
    return CF_AS(CF_NUMBER, number)->is_real;
}

static CfObject booleans[] = {
    {.state = CF_LIVE, .type = CF_BOOLEAN, .constant = true, .integer = false},
    {.state = CF_LIVE, .type = CF_BOOLEAN, .constant = true, .integer = true},
};
const CFBooleanRef kCFBooleanFalse = (CFBooleanRef)&booleans[0];
const CFBooleanRef kCFBooleanTrue = (CFBooleanRef)&booleans[1];

CFTypeID CFBooleanGetTypeID() {
    return CF_BOOLEAN;
}

Boolean CFBooleanGetValue(CFBooleanRef boolean) {
    return CF_AS(CF_BOOLEAN, boolean)->integer != 0;
}
