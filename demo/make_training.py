#!/usr/bin/env python3
"""Makes training.jsonl: three hours of a simulated 16-inch MacBook Pro that trains a model.

    python3 demo/make_training.py > demo/training.jsonl

No figure here was measured. One model, stepped every second, drives all the counters, so they
agree with each other: clients' GPU time with residency, apps' energy with the rails, the rails
with the machine's power, and that with the battery.
"""

from __future__ import annotations

import json
import random
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

MINUTE = 60
MIB, GIB = 2**20, 2**30
START_TIME = 1_794_268_800  # 2026-11-10T00:00:00Z
UPTIME_S = 900
FINE_FROM_S = 176 * MINUTE  # a reading a minute until then, and one a second after
END_S = FINE_FROM_S + 180
SLEEP_AT_S, SLEEP_S = 115 * MINUTE, 38 * MINUTE
UNPLUG_AT_S = 120 * MINUTE
BATTERY_J = 100 * 3600
TICKS_PER_S = 24_000_000
CORES = 16
GPU_MHZ = [338, 618, 796, 924, 952, 1056, 1062, 1182, 1182, 1312, 1242, 1380, 1326, 1470, 1578]
E_MHZ = [1020, 1404, 1788, 2112, 2352, 2592]
P_MHZ = [1260, 2088, 2868, 3468, 3924, 4512]
CLUSTERS = {"ECPU": E_MHZ, "PCPU": P_MHZ, "PCPU1": P_MHZ}


@dataclass
class Work:
    """What something asks of the machine from one second to another."""

    start_s: int
    end_s: int
    gpu: float = 0  # share of the GPU's time
    cores: float = 0
    ane_w: float = 0


@dataclass
class Actor:
    """A process with a GPU client, or, with no pid, the rest of an app."""

    app: str
    work: list[Work]
    pid: int = 0
    name: str = ""
    script: str = ""
    life_s: tuple[int, int] = (-600, END_S + 1)
    ours: bool = True
    core_w: float = 1.1  # 4 or so on a performance core
    gpu_intensity: float = 0.5  # its power for a second of GPU time, beside a trainer's
    memory: float = 0
    mapped: float = 60 * MIB
    gpu_memory: float = 0
    threads: int = 8
    gpu_s: float = 0
    cpu_s: float = 0
    cpu_j: float = 0

    def alive(self, now_s: int) -> bool:
        return self.life_s[0] < now_s <= self.life_s[1]

    def filled(self, now_s: int) -> float:
        """A new process takes a few seconds to load."""
        return min(1, (now_s - self.life_s[0]) / 6)


def minutes(start: float, end: float, **load: float) -> Work:
    return Work(round(start * MINUTE), round(end * MINUTE), **load)


def always(**load: float) -> Work:
    return Work(-600, END_S + 1, **load)


def python(pid: int, script: str, work: Work, gib: float) -> Actor:
    """It exits just after a reading, as a process's last moments are lost to any monitor."""
    return Actor(
        "Terminal", [work], pid, "python3.12", script, (work.start_s, work.end_s),
        core_w=4.2, gpu_intensity=1, memory=gib * GIB, mapped=420 * MIB,
        gpu_memory=(gib - 1.6) * GIB, threads=23,
    )  # fmt: skip


def cast() -> list[Actor]:
    prompts = [(22, 25), (106, 112), (152, 154), (177.4, 177.9), (178.6, 180)]
    video = [minutes(0, 9, gpu=0.07, cores=0.3), minutes(140, 180, gpu=0.02, cores=0.12)]
    return [
        Actor("WindowServer", [always(gpu=0.045, cores=0.14)], 412, "WindowServer", ours=False),
        Actor("Terminal", [always(gpu=0.003, cores=0.02)], 655, "Terminal",
              memory=148 * MIB, gpu_memory=46 * MIB),
        Actor("Safari", video, 731, "com.apple.WebKit.GPU",
              memory=410 * MIB, gpu_memory=265 * MIB, threads=17),
        Actor("llama-server", [minutes(*span, gpu=0.45, cores=0.35) for span in prompts],
              802, "llama-server", "qwen2.5-32b-q4_k_m.gguf", core_w=3.8, gpu_intensity=0.8,
              memory=1.3 * GIB, mapped=18.5 * GIB, gpu_memory=1.1 * GIB, threads=14),
        python(4245, "train.py", minutes(10, 100, gpu=0.9, cores=1.15), 21.4),
        Actor("Xcode", [minutes(40, 60, gpu=0.004, cores=0.3)], 5120, "Xcode",
              life_s=(40 * MINUTE, 60 * MINUTE), core_w=3, memory=1.7 * GIB,
              gpu_memory=190 * MIB, threads=31),
        python(9377, "evaluate.py", minutes(101, 105, gpu=0.62, cores=0.9), 8.2),
        python(9850, "train.py", minutes(124, 180, gpu=0.9, cores=1.15), 21.4),
        python(11204, "sample.py", minutes(178.1, 178.4, gpu=0.3, cores=0.95), 4.5),
        Actor("Xcode", [minutes(42, 58, cores=9.5)], core_w=3.4),  # the compilers
        Actor("Safari", [minutes(0, 9, cores=0.4), minutes(140, 180, cores=0.55)], core_w=2.4),
        Actor("mds_stores", [minutes(58, 72, cores=0.8)]),
        Actor("backupd", [minutes(128, 165, cores=1.4)], core_w=1.6),
        Actor("mediaanalysisd", [minutes(3, 9, cores=0.5, ane_w=1.9),
                                 minutes(168, 180, cores=0.3, ane_w=1.2)]),
        Actor("kernel_task", [always(cores=0.2)]),
    ]  # fmt: skip


@dataclass
class App:
    cpu_s: float = 0
    cpu_j: float = 0
    ane_j: float = 0
    gpu_j: float = 0
    gpu_j_shown: float = 0  # the kernel's counter lags by a second


def nano(amount: float) -> int:
    return round(amount * 1e9)


def pages(size: float) -> int:
    return round(size / 16384) * 16384


def ticks(seconds: dict[str, float]) -> dict[str, int]:
    return {state: round(spent * TICKS_PER_S) for state, spent in seconds.items()}


def cluster_states(mhz: list[int]) -> list[str]:
    return ["IDLE", *(f"V{n}P{len(mhz) - 1 - n}" for n in range(len(mhz)))]


@dataclass
class Mac:
    dice: random.Random = field(default_factory=lambda: random.Random(1))
    actors: list[Actor] = field(default_factory=cast)
    now_s: int = 0
    asleep_s: int = 0
    gpu_temp_c: float = 41
    cpu_temp_c: float = 44
    throttled: bool = False
    battery_j: float = BATTERY_J
    system_w: list[float] = field(default_factory=lambda: [9.0])  # since the last reading
    gpu_busy: float = 0.1

    def __post_init__(self) -> None:
        self.apps = {actor.app: App() for actor in self.actors}
        self.app_ids = {name: str(500 + 7 * n) for n, name in enumerate(self.apps)}
        self.rails_j = dict.fromkeys(("gpu", "cpu", "ane", "dram"), 0.0)
        self.gpu_states = dict.fromkeys(["OFF", *(f"P{n + 1}" for n in range(len(GPU_MHZ)))], 0.0)
        self.throttle_states = {"NO_CLTM": 0.0, "P10": 0.0}
        self.limit_states = {"100%": 0.0, "85%": 0.0}
        self.clusters = {
            name: dict.fromkeys(cluster_states(mhz), 0.0) for name, mhz in CLUSTERS.items()
        }
        self.all_apps: Json = {}
        self.all_apps_read_ns = 0

    def on_battery(self) -> bool:
        return self.now_s > UNPLUG_AT_S

    def around(self, middle: float, spread: float) -> float:
        return middle * (1 + spread * (2 * self.dice.random() - 1))

    def demand(self, actor: Actor) -> Work:
        """In the second that ends now."""
        total = Work(0, 0)
        for work in actor.work:
            if work.start_s < self.now_s <= work.end_s:
                total.gpu += self.around(work.gpu, 0.08)
                total.cores += self.around(work.cores, 0.15)
                total.ane_w += self.around(work.ane_w, 0.1)
        if actor.script == "train.py":
            if self.now_s % 41 < 2:  # waits for its next shard
                total.gpu *= 0.45
            if (self.now_s - actor.life_s[0]) % 900 > 860:  # saves a checkpoint
                total.gpu *= 0.1
        return total

    def step_gpu(self, demands: list[Work]) -> float:
        asked = sum(work.gpu for work in demands)
        granted = min(1, 0.985 / asked)
        self.gpu_busy = min(1, asked * granted + 0.012)
        state = 1 if asked < 0.25 else 10 if self.throttled else 14 if self.on_battery() else 15
        if state > 1 and self.dice.random() < 0.12:
            state -= 2
        self.gpu_states[f"P{state}"] += self.gpu_busy
        self.gpu_states["OFF"] += 1 - self.gpu_busy
        self.throttle_states["P10" if self.throttled else "NO_CLTM"] += 1
        self.limit_states["85%" if self.on_battery() else "100%"] += 1
        full_w = self.around(2.5 + 44 * (GPU_MHZ[state - 1] / GPU_MHZ[-1]) ** 2.4, 0.03)
        for app in self.apps.values():
            app.gpu_j_shown = app.gpu_j
        gpu_w = 0.0
        for actor, work in zip(self.actors, demands):
            actor.gpu_s += work.gpu * granted
            watts = work.gpu * granted * actor.gpu_intensity * full_w
            self.apps[actor.app].gpu_j += watts
            gpu_w += watts
        return float(gpu_w)

    def step_cpu(self, demands: list[Work]) -> float:
        cpu_w, fast_cores, slow_cores = 0.04, 0.0, 0.0
        for actor, work in zip(self.actors, demands):
            watts = work.cores * actor.core_w
            actor.cpu_s += work.cores
            actor.cpu_j += watts
            app = self.apps[actor.app]
            app.cpu_s += work.cores
            app.cpu_j += watts
            app.ane_j += work.ane_w
            cpu_w += watts
            if actor.core_w > 2:
                fast_cores += work.cores
            else:
                slow_cores += work.cores
        loads = {"ECPU": slow_cores, "PCPU": min(fast_cores, 6), "PCPU1": max(0, fast_cores - 6)}
        for name, cores in loads.items():
            states = self.clusters[name]
            active = min(1, cores * 0.7)
            step = (3 if cores > 1 else 1) if name == "ECPU" else (5 if cores > 3 else 6)
            states[list(states)[step]] += active
            states["IDLE"] += 1 - active
        return cpu_w

    def fan_rpm(self) -> float:
        heat = max(self.gpu_temp_c, self.cpu_temp_c) - 62
        return 0 if heat < 0 else min(5700, 1350 + 115 * heat)

    def step(self) -> None:
        if self.now_s == SLEEP_AT_S:
            self.asleep_s = SLEEP_S
            self.gpu_temp_c, self.cpu_temp_c = 29, 31
        self.now_s += 1
        demands = [self.demand(actor) for actor in self.actors]
        gpu_w, cpu_w = self.step_gpu(demands), self.step_cpu(demands)
        watts = {
            "gpu": gpu_w,
            "cpu": cpu_w,
            "ane": sum(work.ane_w for work in demands),
            "dram": 0.45 + 0.15 * gpu_w + 0.05 * cpu_w,
        }
        for rail, power_w in watts.items():
            self.rails_j[rail] += power_w
        system_w = 1.07 * sum(watts.values()) + 7.5 + self.fan_rpm() / 2500
        self.system_w.append(system_w)
        if self.on_battery():
            self.battery_j -= system_w
        self.gpu_temp_c += (39 + 1.15 * gpu_w + 0.62 * cpu_w - self.gpu_temp_c) / 90
        self.cpu_temp_c += (42 + 0.62 * gpu_w + 0.85 * cpu_w - self.cpu_temp_c) / 70
        self.throttled = self.gpu_temp_c > (88 if self.throttled else 97)

    def clocks(self, now_s: float, asleep_s: int) -> tuple[float, int]:
        return START_TIME + now_s + asleep_s, nano(UPTIME_S + now_s)

    def process(self, actor: Actor) -> Json:
        born_s = actor.life_s[0] + 0.25
        start_time, start_ns = self.clocks(born_s, SLEEP_S if born_s > SLEEP_AT_S else 0)
        process: Json = {
            "id": 10_000 + actor.pid,
            "name": actor.name,
            "ppid": 668 if actor.name.startswith("python") else 1,
            "app": self.app_ids[actor.app],
            "start_time": start_time,
            "start_awake_ns": start_ns,
        }
        if not actor.ours:
            return process
        filled = actor.filled(self.now_s)
        memory = pages(actor.memory * filled)
        if actor.script:
            process["script"] = actor.script
            process["instructions"] = nano(actor.cpu_s * 11.6)
            process["cycles"] = nano(actor.cpu_s * 4.1)
            process["interrupt_wakeups"] = round(actor.gpu_s * 310)
        return process | {
            "cpu_user_ns": nano(actor.cpu_s * 0.85),
            "cpu_system_ns": nano(actor.cpu_s * 0.15),
            "cpu_energy_nj": nano(actor.cpu_j),
            "memory_bytes": memory,
            "peak_memory_bytes": memory,
            "resident_bytes": memory + pages(actor.mapped * filled),
            "gpu_memory_bytes": pages(actor.gpu_memory * filled),
            "threads": actor.threads,
        }

    def gauges(self, living: list[Actor]) -> Json:
        gpu_bytes = 620 * MIB + sum(a.gpu_memory * a.filled(self.now_s) for a in living)
        weights = sum(actor.mapped for actor in living if actor.mapped > GIB)
        used = 9.5 * GIB + weights + sum(a.memory * a.filled(self.now_s) for a in living)
        return {
            "gpu_temp_c": round(self.gpu_temp_c, 1),
            "cpu_temp_c": round(self.cpu_temp_c, 1),
            "gpu_device_percent": round(100 * self.gpu_busy),
            "gpu_renderer_percent": 7 if self.gpu_busy > 0.1 else 4,
            "gpu_tiler_percent": 2,
            "gpu_memory_bytes": pages(gpu_bytes + weights),
            "gpu_allocated_bytes": pages(gpu_bytes + weights + 1.4 * GIB),
            "gpu_recoveries": 0,
            "system_power_w": round(sum(self.system_w) / len(self.system_w), 1),
            "fan_rpm": round(self.fan_rpm()),
            "memory_used_bytes": pages(used),
            "swap_used_bytes": 212 * MIB,
            "memory_pressure_level": int(used > 54 * GIB),
            "thermal_pressure_level": int(self.throttled),
            "battery_percent": round(100 * self.battery_j / BATTERY_J),
            "on_battery": int(self.on_battery()),
            "gpu_driver_memory_bytes": 0,
            "gpu_parameter_buffer_bytes": 94 * MIB,
            "gpu_tiled_scene_bytes": 1 * MIB,
            "gpu_split_scenes": 0,
            "gpu_last_recovery_stamp": 0,
        }

    def read(self) -> Json:
        time, awake_ns = self.clocks(self.now_s, self.asleep_s)
        living = [actor for actor in self.actors if actor.pid and actor.alive(self.now_s)]
        if self.now_s % MINUTE == 0:
            self.all_apps_read_ns = awake_ns
            self.all_apps = {
                self.app_ids[name]: {
                    "name": name,
                    "cpu_ns": nano(app.cpu_s),
                    "cpu_energy_nj": nano(app.cpu_j),
                    "ane_energy_nj": nano(app.ane_j),
                }
                for name, app in self.apps.items()
            }
        busy_ticks = round(100 * sum(app.cpu_s for app in self.apps.values()))
        reading: Json = {
            "time": time,
            "awake_ns": awake_ns,
            "elapsed_ns": awake_ns + nano(self.asleep_s),
            "clients": {
                str(2**32 + 4000 + actor.pid): {
                    "pid": actor.pid,
                    "name": actor.name[:16],
                    "api": "Metal",
                    "queues_ns": [nano(actor.gpu_s)],
                }
                for actor in living
            },
            "processes": {str(actor.pid): self.process(actor) for actor in living},
            "apps": {
                self.app_ids[actor.app]: {
                    "name": actor.app,
                    "gpu_energy_nj": nano(self.apps[actor.app].gpu_j_shown),
                }
                for actor in living
            },
            "all_apps": self.all_apps,
            "gpu_states": ticks(self.gpu_states),
            "gpu_throttle_states": ticks(self.throttle_states),
            "gpu_limit_states": ticks(self.limit_states),
            "cpu_ticks": {"busy": busy_ticks, "idle": 100 * CORES * self.now_s - busy_ticks},
            "cpu_clusters": {
                name: {
                    "freq_mhz": CLUSTERS[name],
                    "states": list(states),
                    "ticks": list(ticks(states).values()),
                }
                for name, states in self.clusters.items()
            },
            "energy": {
                rail: {"nj": nano(joules), "at_ns": awake_ns}
                for rail, joules in self.rails_j.items()
            },
            "gauges": self.gauges(living),
        }
        self.system_w.clear()
        if self.all_apps_read_ns != awake_ns:
            reading["read_ns"] = {"all_apps": self.all_apps_read_ns}
        return reading


def patch_between(before: Json, after: Json) -> Json:
    changes: Json = dict.fromkeys(sorted(before.keys() - after.keys()))
    for key, value in after.items():
        old = before.get(key)
        if old != value:
            changes[key] = patch_between(old, value) if isinstance(old, dict) else value
    return changes


def write(line: Json) -> None:
    print(json.dumps(line, separators=(",", ":")))


def main() -> None:
    machine = {
        "model": "Apple M4 Max",
        "gpu_cores": 40,
        "gpu_freq_mhz": GPU_MHZ,
        "memory_bytes": 64 * GIB,
    }
    header = {"format": "gpuproc-recording", "version": 1, "interval_s": 1, "simulated": True}
    write({**header, "scope": "gpu", "machine": machine})
    mac = Mac()
    before: Json = {}
    while mac.now_s <= END_S:
        if mac.now_s >= FINE_FROM_S or mac.now_s % MINUTE == 0 or mac.now_s == SLEEP_AT_S + 1:
            reading = mac.read()
            write(patch_between(before, reading))
            before = reading
        mac.step()


if __name__ == "__main__":
    main()
