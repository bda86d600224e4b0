"""Starts the built programs, and measures them."""

from __future__ import annotations

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loads import Json


class Rounds(NamedTuple):
    median_us: float
    slowest_us: float
    floor_median_us: float
    floor_slowest_us: float


class Failure(Exception):
    """Something under test did not do its job, so it has no figure."""


def request(method: str, **params: object) -> str:
    return json.dumps({"method": method, "params": params} if params else {"method": method})


@dataclass
class Daemon:
    build: Path
    path: Path
    pid: int

    def ask(self, method: str, **params: object) -> Json:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(120)
            client.connect(str(self.path))
            client.sendall(request(method, **params).encode() + b"\n")
            with client.makefile("rb") as replies:
                reply = json.loads(replies.readline())
        if "error" in reply:
            raise Failure(f"{method}: {reply['error']['message']}")
        return dict(reply["result"])

    def time_rounds(self, requests: list[str], clients: int = 1, seconds: float = 0.4) -> Rounds:
        stopwatch = self.build / "tests/bench/stopwatch"
        output = run(stopwatch, self.path, clients, seconds, *requests).stdout
        return Rounds(*map(float, output.split()))

    def cpu_s(self) -> float:
        return float(self.ask("status")["daemon"]["cpu_time_s"])

    def command(self, *words: str) -> list[str]:
        return [str(self.build / "client/gpuprocctl"), "--socket", str(self.path), *words]


@dataclass
class Rig:
    build: Path
    folder: Path
    started: int = 0

    @contextmanager
    def daemon(self, *flags: object) -> Iterator[Daemon]:
        self.started += 1
        path = self.folder / f"{self.started}.sock"
        with background(self.build / "daemon/gpuprocd", "--socket", path, *flags) as process:
            daemon = Daemon(self.build, path, process.pid)

            def ready() -> bool:
                if process.poll() is not None:
                    raise Failure(f"gpuprocd exited with {process.returncode}")
                with suppress(FileNotFoundError, ConnectionRefusedError):
                    status = daemon.ask("status")
                    replay = status.get("replay")
                    return bool(replay["done"] if replay else status["seq"])
                return False

            wait_until(ready)
            yield daemon

    def private_mib(self, daemon: Daemon) -> float:
        if sys.platform == "darwin":
            with self.daemon() as observer:
                return float(observer.ask("process", pid=daemon.pid)["memory_bytes"]) / 2**20
        fields = Path(f"/proc/{daemon.pid}/status").read_text().split()
        return int(fields[fields.index("RssAnon:") + 1]) / 2**10


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.1)


def run(*argv: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(done.stderr.strip())
    return done


@contextmanager
def background(*argv: object) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, argv)), stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def one_core() -> Iterator[None]:
    """What starts meanwhile shares a core, so that a figure is work and not the wait for another
    core to wake. macOS has no such setting."""
    if sys.platform == "darwin":
        yield
    else:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)})
        try:
            yield
        finally:
            os.sched_setaffinity(0, cores)


def spawn(argvs: Sequence[list[str]]) -> None:
    """Runs one after the other, with less of Python's own work than `run`."""
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    for argv in argvs:
        pid = os.posix_spawn(argv[0], argv, {"PATH": os.defpath}, file_actions=silence)
        if os.waitpid(pid, 0)[1]:
            raise Failure(run(*argv).stderr or "it fails now and then")


def race_us(*actions: Callable[[], object], seconds: float = 0.4) -> list[float]:
    """The median time of each action. They take turns, at least three."""
    turns: list[list[float]] = []
    end_s = time.perf_counter() + seconds
    while len(turns) < 3 or time.perf_counter() < end_s:
        turns.append([])
        for action in actions:
            start_s = time.perf_counter()
            action()
            turns[-1].append((time.perf_counter() - start_s) * 1e6)
    return [statistics.median(times) for times in zip(*turns)]
