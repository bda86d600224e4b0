/* The SMC's one method. Its message is read by offset, so no struct can agree with it by mistake.
 */
#include <IOKit/IOKitLib.h>
#include <string.h>

#include "common/units.h"
#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/ports.h"

constexpr int SELECTOR = 2;
constexpr int MESSAGE_BYTES = 80;
constexpr int MAX_VALUE_BYTES = 32;
constexpr int AT_KEY = 0;
constexpr int AT_SIZE = 28;
constexpr int AT_TYPE = 32;
constexpr int AT_ATTRIBUTES = 36;
constexpr int AT_RESULT = 40;
constexpr int AT_COMMAND = 42;
constexpr int AT_INDEX = 44;
constexpr int AT_BYTES = 48;
constexpr int READ_KEY = 5;
constexpr int KEY_AT_INDEX = 8;
constexpr int KEY_INFO = 9;
constexpr int BAD_COMMAND = 130;
constexpr int NO_SUCH_KEY = 132;
constexpr int NOT_READABLE = 133;
constexpr int WRONG_SIZE = 135;
constexpr int BAD_INDEX = 184;
constexpr int ATTRIBUTE_READABLE = 0x80;

typedef struct {
    uint64_t code;
    uint32_t type, size;
    bool readable;
    bool gated; /* listed, but kept for entitled programs */
    uint8_t bytes[MAX_VALUE_BYTES];
} Key;

static ARRAY(Key) keys;

static uint32_t four_characters(const char *text) {
    uint32_t code = 0;
    for (int i = 0; i < 4; i++)
        code = code << 8 | (uint8_t)(*text ? *text++ : ' ');
    return code;
}

void smc_refresh() {
    keys.count = 0;
    Buffer bytes = {};
    const char *name;
    json_t *pair;
    json_object_foreach(machine_section(SECTION_SMC), name, pair) {
        if (strcmp(name, "#KEY") == 0)
            continue;
        Key *key = ARRAY_PUSH(&keys);
        bytes.count = 0;
        key->code = four_characters(name);
        const char *type = json_string_value(json_array_get(pair, 0));
        key->type = four_characters(type ? type : "");
        key->readable = frame_hex(json_array_get(pair, 1), &bytes) && bytes.count;
        key->gated = json_is_null(json_array_get(pair, 0));
        key->size = key->readable ? (uint32_t)bytes.count : 4;
        if (bytes.count)
            memcpy(key->bytes, bytes.items, min_u64(bytes.count, MAX_VALUE_BYTES));
    }
    ARRAY_FREE(&bytes);
    Key *count = ARRAY_PUSH(&keys);
    *count = (Key){four_characters("#KEY"), four_characters("ui32"), 4, true, false, {}};
    for (int i = 0; i < 4; i++)
        count->bytes[i] = (uint8_t)(keys.count >> (24 - 8 * i));
    ARRAY_SORT(&keys, array_compare_keys);
}

static uint32_t word_at(const uint8_t *message, size_t offset) {
    uint32_t word;
    memcpy(&word, message + offset, sizeof word);
    return word;
}

static void put_word(uint8_t *message, size_t offset, uint32_t word) {
    memcpy(message + offset, &word, sizeof word);
}

static const Key *key_named_in(const uint8_t *request) {
    size_t at = ARRAY_LOWER_BOUND(&keys, word_at(request, AT_KEY));
    return at < keys.count && keys.items[at].code == word_at(request, AT_KEY) ? &keys.items[at]
                                                                              : nullptr;
}

static uint8_t answer(const uint8_t *request, uint8_t *reply) {
    if (request[AT_COMMAND] == KEY_AT_INDEX) {
        if (word_at(request, AT_INDEX) >= keys.count)
            return BAD_INDEX;
        put_word(reply, AT_KEY, (uint32_t)keys.items[word_at(request, AT_INDEX)].code);
        return 0;
    }
    if (request[AT_COMMAND] != KEY_INFO && request[AT_COMMAND] != READ_KEY)
        return BAD_COMMAND;
    const Key *key = key_named_in(request);
    if (!key)
        return NO_SUCH_KEY;
    if (request[AT_COMMAND] == KEY_INFO) {
        put_word(reply, AT_SIZE, key->size);
        put_word(reply, AT_TYPE, key->type);
        reply[AT_ATTRIBUTES] = key->readable ? ATTRIBUTE_READABLE : 0;
        return 0;
    }
    if (!key->readable)
        return NOT_READABLE;
    if (word_at(request, AT_SIZE) != key->size || key->size > MAX_VALUE_BYTES)
        return WRONG_SIZE;
    memcpy(reply + AT_BYTES, key->bytes, key->size);
    return 0;
}

kern_return_t IOConnectCallStructMethod(mach_port_t connection, uint32_t selector,
                                        const void *inputStruct, size_t inputStructCnt,
                                        void *outputStruct, size_t *outputStructCnt) {
    KERNEL_LOCKED;
    bool well_formed = selector == SELECTOR && inputStructCnt == MESSAGE_BYTES && outputStructCnt &&
                       *outputStructCnt == MESSAGE_BYTES;
    char name[5] = "";
    for (int i = 0; well_formed && i < 4; i++)
        name[i] = (char)(word_at(inputStruct, AT_KEY) >> (24 - 8 * i));
    bool fails = call_fails(CALL_IOConnectCallStructMethod, name);
    const Port *port = port_checked(connection, PORT_CONNECTION, __func__);
    if (!port || port->dead)
        return MACH_SEND_INVALID_DEST;
    if (fails || !well_formed)
        return fails ? kIOReturnError : kIOReturnBadArgument;
    const Key *key = key_named_in(inputStruct);
    if (key && key->gated)
        return kIOReturnNotPrivileged;
    uint8_t reply[MESSAGE_BYTES] = {};
    reply[AT_RESULT] = answer(inputStruct, reply);
    memcpy(outputStruct, reply, sizeof reply);
    return KERN_SUCCESS;
}
