"""Logs each step's GPU use, and ends with the energy of a step. Put your own work in its place."""

import time

import gpuproc


def work(seconds):
    # With MLX or PyTorch, end with mx.eval(...) or torch.mps.synchronize(): the GPU runs behind.
    time.sleep(seconds)


def show(value, unit):
    return "unknown" if value is None else f"{value:.1f} {unit}"


with gpuproc.measure() as job:
    job.mark("load")
    work(0.2)
    job.since_last()
    for step in range(3):
        job.mark("step")
        work(0.1)
        used = job.since_last()
        print(f"step {step}: GPU {show(used.gpu_percent, '%')}, {show(used.gpu_power_w, 'W')}")

for phase in job.summary["phases"][1:] if job.summary else []:
    each_j = None if phase["energy_j"] is None else phase["energy_j"] / phase["count"]
    print(f"{phase['label']} x {phase['count']}: {show(each_j, 'J')} each")
