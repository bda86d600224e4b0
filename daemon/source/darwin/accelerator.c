#include "daemon/source/darwin/accelerator.h"

/* The service of this class if there is exactly one. */
static io_service_t only_service(const char *class_name, bool *several) {
    io_iterator_t services = io_services_of_class(class_name);
    io_service_t first = io_next(services);
    io_service_t second = first ? io_next(services) : IO_OBJECT_NULL;
    io_release(services);
    if (!second)
        return first;
    *several = true;
    io_release(first);
    io_release(second);
    return IO_OBJECT_NULL;
}

static bool is_alive(io_service_t service) {
    uint64_t id = 0;
    return service && IORegistryEntryGetRegistryEntryID(service, &id) == KERN_SUCCESS;
}

void accelerator_refresh(Accelerator *accelerator, uint64_t now_ns) {
    if ((accelerator->is_apple && is_alive(accelerator->service)) ||
        !retry_due(&accelerator->retry, now_ns))
        return;

    bool several = false;
    io_service_t found = only_service("AGXAccelerator", &several);
    accelerator->is_apple = retry_note(&accelerator->retry, found != IO_OBJECT_NULL, now_ns);
    if (!found)
        found = only_service("IOAccelerator", &several);
    accelerator->absence = several ? "this Mac has several GPUs, and no one figure stands for them"
                                   : "no GPU driver is in the I/O Registry";

    /* The old handle is still held, so the same name means the same driver. */
    if (found != accelerator->service)
        accelerator->generation++;
    io_release(accelerator->service);
    accelerator->service = found;
}

void accelerator_finish(Accelerator *accelerator) {
    io_release(accelerator->service);
}
