/* notifyd's states. Any name can be registered, and its state is 0 until someone sets it. */
#include <notify.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/ports.h"

uint32_t notify_register_check(const char *name, int *out_token) {
    KERNEL_LOCKED;
    if (call_fails(CALL_notify_register_check, name))
        return NOTIFY_STATUS_FAILED;
    Port *token = port_create(PORT_NOTIFY_TOKEN, 0);
    token->memory = alloc_string(name);
    *out_token = (int)token->name;
    return NOTIFY_STATUS_OK;
}

static Port *token_checked(int token, const char *caller) {
    return token < 0 ? nullptr : port_checked((mach_port_t)token, PORT_NOTIFY_TOKEN, caller);
}

uint32_t notify_get_state(int token, uint64_t *state64) {
    KERNEL_LOCKED;
    bool fails = call_fails(CALL_notify_get_state, nullptr);
    const Port *port = token_checked(token, __func__);
    if (!port || fails)
        return port ? NOTIFY_STATUS_FAILED : NOTIFY_STATUS_INVALID_TOKEN;
    *state64 = (uint64_t)machine_field(machine_section(SECTION_NOTIFY), port->memory, 0);
    return NOTIFY_STATUS_OK;
}

uint32_t notify_cancel(int token) {
    KERNEL_LOCKED;
    calls_count(KIND_PROCESS);
    Port *port = token_checked(token, __func__);
    if (port)
        port_release(port);
    return port ? NOTIFY_STATUS_OK : NOTIFY_STATUS_INVALID_TOKEN;
}
