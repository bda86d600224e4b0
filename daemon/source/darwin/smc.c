#include "daemon/source/darwin/smc.h"

#include <math.h>
#include <string.h>

constexpr int MOST_KEYS = 1 << 16;

/* Shorter text is padded with zeros, which sort before any key that begins with it. */
uint32_t smc_code(const char *characters) {
    uint32_t code = 0;
    for (int shift = 24; shift >= 0 && *characters; shift -= 8)
        code |= (uint32_t)(uint8_t)*characters++ << shift;
    return code;
}

void smc_close(Smc *smc) {
    if (smc->connection)
        IOServiceClose(smc->connection);
    smc->connection = IO_OBJECT_NULL;
}

static SmcStatus call(Smc *smc, const SmcMessage *request, SmcMessage *answer) {
    size_t size = sizeof *answer;
    *answer = (SmcMessage){};
    if (!smc->connection)
        return SMC_FAILED;
    kern_return_t result = IOConnectCallStructMethod(smc->connection, SMC_SELECTOR, request,
                                                     sizeof *request, answer, &size);
    /* The driver lists some keys that it keeps for entitled programs, and more with each macOS. */
    if (result == kIOReturnNotPrivileged)
        return SMC_REFUSED;
    if (result != KERN_SUCCESS || size != sizeof *answer) {
        smc_close(smc);
        return SMC_FAILED;
    }
    if (answer->result == SMC_RESULT_OK)
        return SMC_OK;
    return answer->result == SMC_RESULT_NO_SUCH_KEY ? SMC_NO_KEY : SMC_REFUSED;
}

static SmcStatus describe(Smc *smc, uint32_t name, SmcKey *key) {
    SmcMessage answer;
    SmcStatus status = call(smc, &(SmcMessage){.key = name, .command = SMC_KEY_INFO}, &answer);
    *key = (SmcKey){name, answer.data_type, answer.data_bytes};
    return status;
}

SmcStatus smc_find(Smc *smc, const char *name, SmcKey *key) {
    return describe(smc, smc_code(name), key);
}

SmcStatus smc_read_bytes(Smc *smc, const SmcKey *key, SmcMessage *answer) {
    SmcMessage request = {.key = key->name,
                          .data_bytes = key->bytes,
                          .data_type = key->type,
                          .command = SMC_READ_KEY};
    return call(smc, &request, answer);
}

static int hex_digit(uint32_t character) {
    static const char digits[] = "0123456789abcdef";
    const char *digit = memchr(digits, (int)(character & UINT8_MAX), sizeof digits - 1);
    return digit ? (int)(digit - digits) : -1;
}

double smc_decode(const SmcKey *key, const uint8_t *data) {
    if (key->type == smc_code("flt ") && key->bytes == sizeof(float)) {
        float value = 0;
        memcpy(&value, data, sizeof value);
        return value;
    }
    if (key->type == smc_code("ui8 ") && key->bytes == 1)
        return data[0];

    /* Intel Macs: big-endian fixed point, as in sp78, whose last digit counts the fraction's bits.
     */
    uint32_t family = key->type & 0xffff0000;
    int fraction_bits = hex_digit(key->type);
    if ((family != smc_code("sp") && family != smc_code("fp")) || key->bytes != 2 ||
        fraction_bits < 0)
        return NAN;
    int whole = data[0] << 8 | data[1];
    if (family == smc_code("sp") && whole > INT16_MAX)
        whole -= UINT16_MAX + 1;
    return ldexp(whole, -fraction_bits);
}

SmcStatus smc_read(Smc *smc, const SmcKey *key, double *value) {
    SmcMessage answer;
    SmcStatus status = smc_read_bytes(smc, key, &answer);
    *value = status == SMC_OK ? smc_decode(key, answer.data) : NAN;
    return status;
}

static bool read_key_count(Smc *smc) {
    SmcKey key;
    SmcMessage answer;
    if (smc_find(smc, "#KEY", &key) != SMC_OK || smc_read_bytes(smc, &key, &answer) != SMC_OK)
        return false;
    smc->key_count = 0;
    for (size_t i = 0; i < sizeof smc->key_count; i++) /* big-endian, on every Mac */
        smc->key_count = smc->key_count << 8 | answer.data[i];
    return smc->key_count < MOST_KEYS;
}

bool smc_open(Smc *smc) {
    /* Several services may match, of which one answers for the keys. */
    io_iterator_t services = io_services_of_class("AppleSMC");
    for (io_service_t service; !smc->connection && (service = io_next(services));) {
        if (IOServiceOpen(service, mach_task_self(), 0, &smc->connection) != KERN_SUCCESS)
            smc->connection = IO_OBJECT_NULL;
        else if (!read_key_count(smc))
            smc_close(smc);
        io_release(service);
    }
    io_release(services);
    return smc->connection != IO_OBJECT_NULL;
}

static bool name_at(Smc *smc, uint32_t index, uint32_t *name) {
    SmcMessage answer;
    SmcStatus status =
        call(smc, &(SmcMessage){.command = SMC_KEY_AT_INDEX, .index = index}, &answer);
    *name = answer.key;
    return status == SMC_OK;
}

/* Listing thousands of keys takes a second, but they are sorted. */
bool smc_find_all(Smc *smc, const char *prefix, SmcKeys *keys) {
    uint32_t first = smc_code(prefix);
    uint32_t last = first | (uint32_t)(UINT64_C(0xffffffff) >> 8 * strlen(prefix));
    uint32_t name = 0;
    uint32_t low = 0;
    for (uint32_t high = smc->key_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (!name_at(smc, middle, &name))
            return false;
        if (name < first)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint32_t index = low; index < smc->key_count; index++) {
        if (!name_at(smc, index, &name))
            return false;
        if (name > last)
            break;
        SmcKey key;
        SmcStatus status = describe(smc, name, &key);
        if (status == SMC_FAILED)
            return false;
        if (status == SMC_OK)
            *ARRAY_PUSH(keys) = key;
    }
    return true;
}
