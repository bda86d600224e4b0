#include "tests/support/dice.h"

/* SplitMix64. */
uint64_t dice_next(Dice *dice) {
    dice->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = dice->state;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

uint64_t dice_below(Dice *dice, uint64_t count) {
    return dice_next(dice) % count;
}

double dice_between(Dice *dice, double low, double high) {
    return low + (high - low) * (double)(dice_next(dice) >> 11) * 0x1p-53;
}

bool dice_chance(Dice *dice, double probability) {
    return dice_between(dice, 0, 1) < probability;
}
