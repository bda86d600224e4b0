"""Made-up Macs at a multiple of the reference load, from a seed.

The reference load is 100 GPU clients in 50 processes. Each second 5 of them use the GPU and 20 the
CPU, and 500 short GPU processes come and go in a day. A fifth of the processes do the GPU's work,
and a running one's memory moves by up to 16 MiB.
"""

from __future__ import annotations

import json
import random
import struct
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Use = tuple[int, int, float, float]  # the window's end, the process, GPU seconds, CPU seconds

START_S = 1_900_000_200
FIRST_PID = 300
CLOCKS_MHZ = [400 + 80 * step for step in range(15)]
NAMES = ["python3.12", "ollama", "Safari", "Code Helper (GPU)", "llama-server", "Finder", "mpv"]
GAUGES = {
    "gpu_temp_c": 90,
    "cpu_temp_c": 95,
    "gpu_device_percent": 100,
    "gpu_renderer_percent": 100,
    "gpu_tiler_percent": 100,
    "gpu_memory_bytes": 2**34,
    "gpu_allocated_bytes": 2**35,
    "system_power_w": 80,
    "fan_rpm": 5000,
    "memory_used_bytes": 2**36,
    "swap_used_bytes": 2**32,
    "battery_percent": 100,
}
LEVELS = ["gpu_recoveries", "memory_pressure_level", "thermal_pressure_level", "on_battery"]

# The length of each window: as much as the history keeps of a week, and no more.
WEEK = [900] * (6 * 96) + [60] * (23 * 60) + [1] * 3600


class Variant(Enum):
    PLAIN = "plain"
    APPS = "with 800 apps"  # of which 100 are a little busy each minute
    RESTLESS = "restless"  # every process takes turns on the GPU, and memory jumps by gigabytes


class Recorder:
    """Makes the lines of a recording in which every metric of the history is present."""

    def __init__(self, scale: int, seed: int, variant: Variant) -> None:
        self.dice = random.Random(seed)
        self.restless = variant is Variant.RESTLESS
        self.apps = range(1, 801 if variant is Variant.APPS else 0)
        self.scale = scale
        self.residents = range(FIRST_PID, FIRST_PID + 50 * scale)
        self.awake_s = 0
        self.counters: dict[tuple[object, ...], int] = {}
        self.visitors: list[int] = []
        self.last_id = self.residents[-1]
        self.uses: list[Use] = []

    def grown(self, amount: float, *counter: object) -> int:
        self.counters[counter] = total = self.counters.get(counter, 0) + int(amount)
        return total

    def app(self, process: int) -> str:
        return str(1 + process % (20 * self.scale))

    def memory(self, on_gpu: bool) -> Json:
        most_pages = 500_000 if self.restless else 1024
        names = ["memory_bytes", "resident_bytes"]
        if on_gpu or self.restless:
            names.append("gpu_memory_bytes")
        return {name: (8192 + self.dice.randrange(most_pages)) << 14 for name in names}

    def birth(self, patch: Json, process: int, start_s: float, gpu_ns: int) -> int:
        pid = process % 90_000
        name = f"{self.dice.choice(NAMES)} {process % 97}"
        patch["processes"][pid] = {
            "id": process,
            "name": name,
            "script": f"step{process % 13}.py",
            "ppid": 1,
            "app": self.app(process),
            "start_time": START_S + start_s,
            "threads": 4,
            **dict.fromkeys(["cpu_user_ns", "cpu_system_ns", "cpu_energy_nj"], gpu_ns),
            **self.memory(on_gpu=True),
        }
        patch["clients"][2 * process] = {"pid": pid, "name": name, "queues_ns": [gpu_ns, 0]}
        return pid

    def reading(self, window_s: int, busy_s: float) -> Json:
        """The part that is about the whole machine."""
        dice = self.dice
        self.awake_s += window_s
        awake_ns = (5000 + self.awake_s) * 10**9
        ticks = window_s * 24e6
        state = f"P{dice.randint(1, len(CLOCKS_MHZ))}"
        return {
            "time": START_S + self.awake_s,
            "awake_ns": awake_ns,
            "elapsed_ns": awake_ns,
            "gpu_states": {
                "OFF": self.grown(ticks - busy_s * 24e6, "OFF"),
                state: self.grown(busy_s * 24e6, state),
            },
            "gpu_throttle_states": {"NO_CLTM": self.grown(ticks, "NO_CLTM")},
            "gpu_limit_states": {"100%": self.grown(ticks, "100%")},
            "cpu_ticks": {
                kind: self.grown(dice.uniform(100, 600) * window_s, kind)
                for kind in ("busy", "idle")
            },
            "energy": {
                rail: {
                    "nj": self.grown(dice.uniform(5e9, 2e10) * window_s, rail),
                    "at_ns": awake_ns,
                }
                for rail in ("gpu", "cpu", "ane", "dram")
            },
            "gauges": {
                name: round(dice.uniform(top / 2, top), 0 if top > 100 else 2)
                for name, top in GAUGES.items()
            },
        }

    def baseline(self) -> Json:
        patch: Json = {**self.reading(0, 0), "processes": {}, "clients": {}}
        patch["gpu_states"] = {"OFF": 0} | {f"P{n + 1}": 0 for n in range(len(CLOCKS_MHZ))}
        patch["gauges"] |= dict.fromkeys(LEVELS, 0)
        for pid in self.residents:
            self.birth(patch, pid, -3000, 0)
            patch["clients"][2 * pid + 1] = {"pid": pid, "queues_ns": []}
        apps = {self.app(pid): f"App {self.app(pid)}" for pid in self.residents}
        patch["apps"] = {app: {"name": name, "gpu_energy_nj": 0} for app, name in apps.items()}
        return patch | self.all_apps(self.apps)

    def all_apps(self, busy: Sequence[int]) -> Json:
        if not busy:
            return {}
        uses = {"cpu_ns": "cpu", "cpu_energy_nj": "energy"}
        return {
            "read_ns": {"all_apps": (5000 + self.awake_s) * 10**9},
            "all_apps": {
                app: {"name": f"App {app}"}
                | {
                    field: self.grown(self.dice.uniform(1e7, 1e9), str(app), counter)
                    for field, counter in uses.items()
                }
                for app in busy
            },
        }

    def window(self, window_s: int) -> Json:
        dice, end_s = self.dice, self.awake_s + window_s
        patch: Json = {"processes": {}, "clients": {}, "apps": {}}
        for process in self.visitors:
            patch["processes"][process % 90_000] = patch["clients"][2 * process] = None
        births = int(500 * self.scale * window_s / 86400 + dice.random())
        self.visitors = [self.last_id + 1 + n for n in range(births)]
        self.last_id += births
        for process in self.visitors:
            self.birth(patch, process, end_s - 0.5, 10**6)
            self.uses.append((end_s, process, 1e-3, 2e-3))

        busy_s = 0.0
        users = self.residents if self.restless else self.residents[::5]
        on_gpu = set(dice.sample(users, min(len(users), 5 * window_s * self.scale)))
        others = [pid for pid in self.residents if pid not in on_gpu]
        running = dice.sample(others, min(50, 20 * window_s) * self.scale - len(on_gpu))
        for pid in sorted(on_gpu) + running:
            app, cpu_s, gpu_s = self.app(pid), dice.uniform(1e-4, 0.05) * window_s, 0.0
            energy_nj = cpu_s * dice.uniform(1e8, 4e8) / self.scale
            patch["processes"][pid] = {
                "cpu_user_ns": self.grown(cpu_s * 1e9, pid, "cpu"),
                "cpu_energy_nj": self.grown(energy_nj, pid, "energy"),
                **self.memory(pid in on_gpu),
            }
            self.grown(cpu_s * 1e9, app, "cpu")
            self.grown(energy_nj, app, "energy")
            if pid in on_gpu:
                gpu_s = dice.uniform(0.01, 0.95) * window_s / len(on_gpu)
                patch["clients"][2 * pid] = {"queues_ns": [self.grown(gpu_s * 1e9, pid, "gpu"), 0]}
                patch["apps"][app] = {"gpu_energy_nj": self.grown(gpu_s * 2e10, app, "gpu")}
            busy_s += gpu_s
            self.uses.append((end_s, pid, gpu_s, cpu_s))
        patch |= self.reading(window_s, busy_s)
        if self.apps and end_s % 60 == 0:
            patch |= self.all_apps(dice.sample(self.apps, 100))
        return patch


def write_recording(
    path: Path, windows_s: list[int], scale: int, seed: int, variant: Variant = Variant.PLAIN
) -> list[Use]:
    """Returns a row for each process that was active in each window."""
    recorder = Recorder(scale, seed, variant)

    def lines() -> Iterator[Json]:
        yield {
            "format": "gpuproc-recording",
            "version": 1,
            "interval_s": 1,
            "simulated": True,
            "machine": {"model": "Made-up Mac", "gpu_cores": 32, "gpu_freq_mhz": CLOCKS_MHZ},
        }
        yield recorder.baseline()
        yield from map(recorder.window, windows_s)

    with path.open("w") as file:
        file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines())
    return recorder.uses


def registry_entry(kind: str, base: str, entry_id: int, properties: Json, **rest: Any) -> Json:
    return {
        "class": kind,
        "inherits": [base],
        "name": kind,
        "id": 2**32 + entry_id,
        "properties": properties,
        "children": [],
    } | rest


def machine_frames(scale: int, seed: int, count: int) -> Iterator[Json]:
    """A frame a second, for the simulated Mac."""
    dice = random.Random(seed)
    pids = range(FIRST_PID, FIRST_PID + 50 * scale)
    cpu_ticks, gpu_ns = dict.fromkeys(pids, 10**6), dict.fromkeys(pids, 10**6)
    clocks = b"".join(struct.pack("<II", mhz * 10**6, 700) for mhz in [0, *CLOCKS_MHZ])
    sensors = [f"Tg{n:02}" for n in range(22)] + ["TCMb", "PSTR", "F0Ac"]
    smc = {key: ["flt ", struct.pack("<f", 55).hex()] for key in sensors} | {"FNum": ["ui8 ", "01"]}
    for second in range(count):
        for rank, pid in enumerate(dice.sample(pids, 20 * scale)):
            cpu_ticks[pid] += dice.randrange(10**3, 10**6)
            gpu_ns[pid] += dice.randrange(10**5, 10**8 // scale) * (rank < 5 * scale)
        clients = [
            registry_entry(
                "AGXDeviceUserClient",
                "IOUserClient",
                2 * pid + idle,
                {
                    "IOUserClientCreator": f"pid {pid}, tool{pid}",
                    "AppUsage": [] if idle else [{"API": "Metal", "accumulatedGPUTime": used_ns}],
                },
            )
            for pid, used_ns in gpu_ns.items()
            for idle in (0, 1)
        ]
        statistics = {"Device Utilization %": 40, "In use system memory": 2**30}
        gpu = {"model": "Made-up Mac", "gpu-core-count": 32, "PerformanceStatistics": statistics}
        table = {"voltage-states9": {"$hex": clocks.hex()}}
        energy = {"group": "Energy Model", "subgroup": "", "value": 10**4 * (second + 1)}
        yield {
            "at_s": 5000 + second,
            "registry": [
                registry_entry("AGXAccelerator", "IOAccelerator", 1, gpu, children=clients),
                registry_entry("AppleARMIODevice", "IOService", 2, table, name="pmgr"),
            ],
            "processes": {
                pid: {
                    "name": f"tool{pid}",
                    "path": f"/opt/tool{pid}",
                    "uid": 501,
                    "ppid": 1,
                    "uniqueid": pid,
                    "coalition": pid,
                    "threads": 4,
                    "rusage": {"ri_user_time": ticks, "ri_proc_start_abstime": 10**9},
                }
                for pid, ticks in cpu_ticks.items()
            },
            "coalitions": {pid: {41: 20 * used_ns} for pid, used_ns in gpu_ns.items()},
            "ioreport": [
                {**energy, "driver": "gpu", "name": "GPU Energy", "unit": "nJ"},
                {**energy, "driver": "pmgr", "name": "CPU Energy", "unit": "mJ"},
                {
                    "driver": "gpu",
                    "group": "GPU Stats",
                    "subgroup": "GPU Performance States",
                    "name": "GPUPH",
                    "unit": "24Mticks",
                    "states": [[state, 12 * 10**6 * second] for state in ("OFF", "P1")],
                },
            ],
            "smc": smc,
        }
