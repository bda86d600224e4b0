/* Seeded random numbers, the same on every system. Start from (Dice){seed}. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

uint64_t dice_next(Dice *dice);
/* From 0 to `count` - 1. */
uint64_t dice_below(Dice *dice, uint64_t count);
double dice_between(Dice *dice, double low, double high);
bool dice_chance(Dice *dice, double probability);
