/* A connection to the System Management Controller, and its numeric keys. */
#pragma once

#include "daemon/source/darwin/cf.h"
#include "daemon/source/darwin/private.h"
#include "daemon/source/reading.h"

typedef enum {
    SMC_OK,
    SMC_NO_KEY,
    SMC_REFUSED, /* an error for this key alone */
    SMC_FAILED,  /* the call did not reach it, and the connection has been closed */
} SmcStatus;

/* A zeroed one is closed. */
typedef struct {
    io_connect_t connection;
    uint32_t key_count;
} Smc;

/* The name and the type are four characters, the first in the highest byte. */
typedef struct {
    uint32_t name;
    uint32_t type;
    uint32_t bytes;
} SmcKey;
typedef ARRAY(SmcKey) SmcKeys;

uint32_t smc_code(const char *characters);

bool smc_open(Smc *smc);
void smc_close(Smc *smc);

SmcStatus smc_find(Smc *smc, const char *name, SmcKey *key);
/* Appends the keys whose names begin so. False if some may be missing. */
bool smc_find_all(Smc *smc, const char *prefix, SmcKeys *keys);
/* `answer->data` holds the key's bytes. */
SmcStatus smc_read_bytes(Smc *smc, const SmcKey *key, SmcMessage *answer);
/* NAN for a type that is not a number. */
double smc_decode(const SmcKey *key, const uint8_t *data);
/* `value` is NAN unless it was read. */
SmcStatus smc_read(Smc *smc, const SmcKey *key, double *value);
