/* The secret that a request for data must carry. */
#pragma once

#include "client/core/failure.h"

constexpr int SHORTEST_TOKEN = 16;
constexpr int LONGEST_TOKEN = 128;

typedef struct {
    char text[LONGEST_TOKEN + 1];
} Token;

bool token_make(Token *token, Failure *failure);
/* Reads the file, which it first makes if there is none. Refuses one that others could know. */
bool token_load(Token *token, const char *path, Failure *failure);
/* Whether an Authorization header, which may be nullptr, bears it. */
bool token_is_in(const Token *token, const char *authorization);
