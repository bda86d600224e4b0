"""usage: bench.py BUILD [PART...]

Prints each figure as a ratio to a baseline from the same run. The parts are `model`, `replay` and
`live`. GPUPROC_BENCH_SEED picks other inputs. It fails if a program does, never for being slow.
"""

from __future__ import annotations

import json
import os
import platform
import pty
import re
import resource
import select
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import loads
from report import SCALES, Budget, Figure, Report
from rig import Daemon, Failure, Rig, background, one_core, race_us, request, run, spawn

SEED = int(os.environ.get("GPUPROC_BENCH_SEED", "1"))
TRUE = shutil.which("true") or "true"
FLOOR = "a server that only writes"

# Milliseconds for a kernel call, or for a sample of an IOReport driver, from published timings.
PRICES_MS = {"registry": 0.00125, "process": 0.0013, "smc": 0.05, "gpu": 1.0, "pmgr": 3.0}
LEANEST = "the leanest monitor, as published"
LEANEST_MONITOR_MS = 5.0
LEANEST_MONITOR_MIB = 11e6 / 2**20

REPLAY_REQUESTS = {
    "snapshot, all in detail": request("snapshot", all=True, detail=True),
    "snapshot, by app": request("snapshot", by="app"),
    "subscribe": request("subscribe"),
    "status": request("status"),
    "clients": request("clients"),
    "counters": request("counters"),
    "help": request("help"),
    "summary, by app": request("summary", by="app"),
    "history, an hour": request("history", since="1h"),
    "history, a week": request("history"),
    "history, a week of one name": request("history", name="ollama"),
    "events": request("events"),
}
REPLAY_COMMANDS = [
    "snapshot",
    "snapshot --all --csv",
    "snapshot --json",
    "watch --count 1",
    "clients",
    "status",
    "summary",
    "history --since 1h",
    "events",
    "metrics",
    "service plist",
    "socket-path",
    "help",
]


def round_trip(daemon: Daemon, *requests: str) -> Figure:
    rounds = daemon.time_rounds(list(requests))
    return rounds.median_us, rounds.floor_median_us


def beside_true(*argvs: list[str]) -> Figure:
    ours, floor = race_us(partial(spawn, argvs), partial(spawn, [[TRUE]] * len(argvs)))
    return ours, floor


def modelled_tick(rig: Rig, scale: int) -> Figure:
    path = rig.folder / "machine.json"
    frames = list(loads.machine_frames(scale, SEED, count=62))
    path.write_text(json.dumps({"about": "Made up", "frames": frames}))
    counts = run(rig.build / "tests/simmac/simmac-record", path).stderr.splitlines()[-1]
    ticks = json.loads(counts)["calls"][2:]  # a whole minute, after the handles are open
    kinds = [tick.pop("ioreport") | tick for tick in ticks]
    total_ms = sum(PRICES_MS[kind] * calls for tick in kinds for kind, calls in tick.items())
    return total_ms / len(ticks), LEANEST_MONITOR_MS


def bench_model(rig: Rig, report: Report, scale: int) -> None:
    report.section = "Ticks"
    measure = partial(modelled_tick, rig, scale)
    report.add("on a Mac (modelled)", measure, LEANEST, "ms", Budget(2.5 / LEANEST_MONITOR_MS))


def beside_sqlite(daemon: Daemon, database: sqlite3.Connection, span_s: int) -> Figure:
    since_s = sum(loads.WEEK) - span_s
    query = """SELECT process, SUM(gpu_s) AS total, MAX(gpu_s), SUM(cpu_s) FROM uses
               WHERE end_s > ? GROUP BY process ORDER BY total DESC LIMIT 20"""
    (theirs,) = race_us(lambda: database.execute(query, [since_s]).fetchall())
    ranges = [request("summary", since=loads.START_S + since_s + shift) for shift in range(50)]
    return round_trip(daemon, *ranges)[0], theirs


def first_screen(daemon: Daemon) -> None:
    """Runs `top` on a terminal until it has drawn a process."""
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "LINES": "40", "COLUMNS": "120"}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(daemon.command("top"), env=environment, **streams) as top:  # type: ignore[call-overload]
        drawn = b""
        while b".py" not in drawn and select.select([screen], [], [], 5)[0]:
            drawn += os.read(screen, 65536)
        top.kill()
        os.close(screen)
        os.close(terminal)
    if b".py" not in drawn:
        raise Failure(f"it drew {drawn[-80:]!r}")


def time_first_screen(daemon: Daemon) -> Figure:
    ours, floor = race_us(partial(first_screen, daemon), partial(spawn, [[TRUE]]))
    return ours, floor


def time_scrape(daemon: Daemon) -> Figure:
    command = daemon.command("serve", "--listen", "127.0.0.1:0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as serve:
        try:
            port = urlsplit(serve.stdout.readline() if serve.stdout else b"").port
            if not port:
                raise Failure("it did not start")
            token = Path(f"{daemon.path}.token").read_text().strip()

            def get(path: str) -> None:
                with closing(HTTPConnection("127.0.0.1", port)) as server:
                    server.request("GET", path, headers={"Authorization": f"Bearer {token}"})
                    reply = server.getresponse()
                    if not reply.read() or reply.status != HTTPStatus.OK:
                        raise Failure(f"{path} gave {reply.status}")

            ours, floor = race_us(partial(get, "/metrics"), partial(get, "/icon.svg"))
            return ours, floor
        finally:
            serve.terminate()


def replay_cost(rig: Rig, readings: int, scale: int) -> Figure:
    path = rig.folder / "short.jsonl"
    loads.write_recording(path, [1] * readings, scale, SEED)
    lines = path.read_text().splitlines()
    (theirs,) = race_us(lambda: [json.loads(line) for line in lines])
    with rig.daemon("--replay", path, "--speed", "max") as daemon:
        return daemon.cpu_s() * 1e6, theirs


def week_memory(rig: Rig, scale: int, variant: loads.Variant) -> Figure:
    path = rig.folder / "week.jsonl"
    loads.write_recording(path, loads.WEEK, scale, SEED, variant)
    with rig.daemon("--replay", path, "--speed", "max") as daemon:
        return rig.private_mib(daemon), LEANEST_MONITOR_MIB


def bench_replay(rig: Rig, report: Report, scale: int) -> None:
    report.section = "Replay"
    parser = "Python parsing the same lines"
    report.add("CPU, by length", partial(replay_cost, rig, 720 * scale, 1), parser)
    report.add("CPU, by processes", partial(replay_cost, rig, 720, scale), parser)
    for variant, most_mib in (loads.Variant.RESTLESS, 16), (loads.Variant.APPS, 6):
        measure = partial(week_memory, rig, scale, variant)
        budget = Budget(most_mib / LEANEST_MONITOR_MIB)
        report.add(f"private memory, {variant.value}", measure, LEANEST, "MiB", budget)

    path = rig.folder / "week.jsonl"
    uses = loads.write_recording(path, loads.WEEK, scale, SEED)
    with (
        one_core(),
        rig.daemon("--replay", path, "--speed", "max") as daemon,
        closing(sqlite3.connect(":memory:")) as database,
    ):
        report.add(
            "private memory, a full week",
            lambda: (rig.private_mib(daemon), LEANEST_MONITOR_MIB),
            LEANEST,
            "MiB",
            Budget(5 / LEANEST_MONITOR_MIB),
        )

        report.section = "Methods"
        report.add(
            "snapshot", partial(round_trip, daemon, request("snapshot")), FLOOR, budget=Budget(1.5)
        )
        for name, line in REPLAY_REQUESTS.items():
            report.add(name, partial(round_trip, daemon, line), FLOOR)
        database.execute(
            "CREATE TABLE uses (end_s, process, gpu_s, cpu_s, PRIMARY KEY (end_s, process))"
            " WITHOUT ROWID"
        )
        database.executemany("INSERT INTO uses VALUES (?, ?, ?, ?)", uses)
        for name, span_s in ("an hour", 3600), ("a week", sum(loads.WEEK)):
            measure = partial(beside_sqlite, daemon, database, span_s)
            report.add(f"summary, {name}", measure, "SQLite on the same rows", budget=Budget(0.05))

        report.section = "Commands"
        get = daemon.command("get", "gpu_power_w")
        report.add("get", partial(beside_true, get), "true", budget=Budget(2.5))
        for line in REPLAY_COMMANDS:
            report.add(line, partial(beside_true, daemon.command(*line.split())), "true")
        report.add("top, to its first screen", partial(time_first_screen, daemon), "true")
        if (rig.build / "client/web/gpuproc-serve").exists():
            report.add("serve, a scrape", partial(time_scrape, daemon), "its icon")


def tick_cost(daemon: Daemon, seconds: int = 10) -> Figure:
    """Milliseconds of CPU a second. On Linux the baseline is top, and on a Mac one core."""
    if sys.platform == "darwin":
        before_s = daemon.cpu_s()
        time.sleep(3 * seconds)
        return (daemon.cpu_s() - before_s) * 1e3 / (3 * seconds), 1000
    with background("top", "-b", "-d", "1") as top:
        time.sleep(1.5)
        schedstat = Path(f"/proc/{top.pid}/schedstat")
        ours_s, theirs_ns = daemon.cpu_s(), int(schedstat.read_text().split()[0])
        time.sleep(seconds)
        ours_s, theirs_ns = (
            daemon.cpu_s() - ours_s,
            int(schedstat.read_text().split()[0]) - theirs_ns,
        )
    return ours_s * 1e3 / seconds, theirs_ns / 1e6 / seconds


def beside_status(daemon: Daemon, method: str) -> Figure:
    """One after the other, or what the method does after its reply would be charged to `status`."""
    (theirs,) = race_us(partial(daemon.ask, "status"))
    (ours,) = race_us(partial(daemon.ask, method))
    return ours, theirs


def bench_live_requests(report: Report, daemon: Daemon, folder: Path) -> None:
    pid = os.getpid()
    report.section = "Methods"
    report.add("process", partial(round_trip, daemon, request("process", pid=pid)), FLOOR)
    for method in ["readings", "dump"] if sys.platform == "darwin" else ["readings"]:
        report.add(f"{method}, first reply", partial(beside_status, daemon, method), "status")
    edges = request("job.start", job="edges", pid=pid), request("job.stop", job="edges")
    report.add("job.start, job.stop", partial(round_trip, daemon, *edges), FLOOR)
    daemon.ask("job.start", job="long", pid=pid)
    for line in request("job.mark", job="long", label="step"), request("job.get", job="long"):
        report.add(json.loads(line)["method"], partial(round_trip, daemon, line), FLOOR)
    report.add("job.list", partial(round_trip, daemon, request("job.list")), FLOOR)

    report.section = "Commands"
    commands = {
        "process": [["process", str(pid)]],
        "run": [["run", "--", TRUE]],
        "job start, job stop": [["job", "start", "a", "--pid", str(pid)], ["job", "stop", "a"]],
        "job mark": [["job", "mark", "long", "step"]],
        "job get": [["job", "get", "long"]],
        "job list": [["job", "list"]],
        "doctor": [["doctor"]],
        "wait": [["wait", "memory_used_bytes > 1"]],
        "record, the shortest": [["record", "--duration", "1ms", "--force", "-o", f"{folder}/r"]],
    }
    for name, lines in commands.items():
        report.add(name, partial(beside_true, *(daemon.command(*line) for line in lines)), "true")
    daemon.ask("job.stop", job="long")


def bench_crowd(rig: Rig, report: Report, scale: int) -> None:
    report.section = "While 40 (400) clients poll"
    seconds = 4
    with rig.daemon("--interval", "100ms") as idle:
        time.sleep(seconds)
        idle_us = idle.ask("status")["daemon"]["lateness_max_s"] * 1e6
    with rig.daemon("--interval", "100ms") as daemon:
        rounds = daemon.time_rounds([request("snapshot", limit=20)], 40 * scale, seconds)
        busy_us = daemon.ask("status")["daemon"]["lateness_max_s"] * 1e6
    report.add("latest tick", lambda: (busy_us, idle_us), "with no client")
    report.add("all answered", lambda: (rounds.median_us, rounds.floor_median_us), FLOOR)
    report.add("slowest reply", lambda: (rounds.slowest_us, rounds.floor_slowest_us), FLOOR)


def bench_live(rig: Rig, report: Report, scale: int) -> None:
    with ExitStack() as sleepers:
        for _ in range(50 * scale):
            sleepers.enter_context(background("sleep", "600"))
        with rig.daemon() as daemon:
            report.section = "Ticks"
            if sys.platform == "darwin":
                report.add("this Mac, a second", partial(tick_cost, daemon), "one core", "ms")
            else:
                name = "on Linux, 50 (500) sleepers"
                budget = Budget(0.25, scale=10)
                report.add(name, partial(tick_cost, daemon), "top -b -d 1", "ms", budget)
            bench_live_requests(report, daemon, rig.folder)
        bench_crowd(rig, report, scale)


def show_unmeasured(rig: Rig, report: Report) -> None:
    with rig.daemon() as daemon:
        methods = [method["name"] for method in daemon.ask("help")["methods"]]
        commands = re.findall(
            r"^  ([a-z][a-z-]*)  ", run(*daemon.command("help")).stdout, re.MULTILINE
        )
    lacking = report.lacking("Methods", methods) + report.lacking("Commands", commands)
    print(f"\nNot measured: {', '.join(lacking) or 'nothing'}")


def main() -> int:
    parts = {"model": bench_model, "replay": bench_replay, "live": bench_live}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
    print(
        f"{platform.platform()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, seed {SEED}"
    )
    report = Report()
    # Not under TMPDIR, which on a Mac is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="gpuproc-bench-", dir="/tmp") as folder:
        rig = Rig(Path(sys.argv[1]).resolve(), Path(folder))
        for name in sys.argv[2:] or parts:
            for scale in SCALES:
                print(f"Measuring {name} at {scale} x the reference load", flush=True)
                parts[name](rig, report, scale)
        report.show()
        if not sys.argv[2:]:
            show_unmeasured(rig, report)
    return report.failed()


if __name__ == "__main__":
    sys.exit(main())
