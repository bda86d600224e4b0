/* What the flags of `service install` and `service plist` ask for. */
#pragma once

#include "client/core/invocation.h"
#include "client/service/agent.h"

extern const Flag flag_service_interval, flag_service_scope, flag_service_at_boot,
    flag_service_serve, flag_service_listen;

constexpr int PLAN_MOST_WORDS = 8;

/* It points into itself and into the invocation, so it is not to be copied. */
typedef struct {
    const Owner *owner;
    bool at_boot, serves;
    SocketPath socket_path; /* absolute */
    Path daemon_program, client_program;
    /* These end with nullptr. */
    const char *daemon_words[PLAN_MOST_WORDS], *serve_words[PLAN_MOST_WORDS];
} Plan;

bool plan_make(Plan *plan, const Owner *owner, const Invocation *invocation, Failure *failure);
/* The text, to free, or nullptr. */
char *plan_plist(const Plan *plan, Role role, Failure *failure);
