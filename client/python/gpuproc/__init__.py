"""Ask gpuprocd what a Mac's GPU is doing, and what your code costs.

    with gpuproc.measure() as job:
        job.mark("step")
        train_one_step()
        print(job.since_last().gpu_percent)
    print(job.summary)

Each method of the socket is a function, with its parameters as keywords and its result as a
dict. An unknown value is None. Every call makes its own connection, so threads and forks are safe.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import time
import uuid
import warnings
from collections.abc import Generator
from contextlib import closing
from typing import Any, NamedTuple

__all__ = [
    "Error",
    "Job",
    "NoDaemon",
    "Result",
    "Usage",
    "call",
    "clients",
    "counters",
    "default_socket_path",
    "dump",
    "events",
    "help",
    "history",
    "job_get",
    "job_list",
    "job_mark",
    "job_start",
    "job_stop",
    "mark",
    "measure",
    "process",
    "readings",
    "snapshot",
    "status",
    "stream",
    "subscribe",
    "summary",
]

Result = dict[str, Any]

_TIMEOUT_S = 30.0
_BACKLOG_WAITS_S = (0.01, 0.05, 0.25)


class Error(Exception):
    """The daemon refused a request. `code` is the protocol's, such as "not_found"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NoDaemon(Error):
    """No daemon is there, or it stopped answering. `code` is "no_daemon"."""


def default_socket_path() -> str:
    """$GPUPROC_SOCKET, or this user's own socket."""
    folders = {"darwin": "Library/Application Support/gpuproc"}
    folder = folders.get(sys.platform, ".local/state/gpuproc")
    home = os.environ.get("HOME", "")
    if not os.path.isabs(home):
        import pwd

        home = pwd.getpwuid(os.geteuid()).pw_dir
    return os.environ.get("GPUPROC_SOCKET") or os.path.join(home, folder, "gpuprocd.sock")


def _connect(path: str, timeout_s: float) -> socket.socket:
    if os.stat(path).st_uid != os.geteuid():
        raise PermissionError("it belongs to another user, so it is not trusted")
    waits_s = list(_BACKLOG_WAITS_S)
    while True:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(timeout_s)
            connection.connect(path)
            return connection
        except OSError as error:
            connection.close()
            # macOS refuses a full backlog just as it does a dead socket.
            if not waits_s or not isinstance(error, (ConnectionRefusedError, BlockingIOError)):
                raise
            time.sleep(waits_s.pop(0))


def stream(
    method: str,
    /,
    *,
    socket_path: str | os.PathLike[str] | None = None,
    timeout_s: float = _TIMEOUT_S,
    **params: Any,
) -> Generator[Result, None, None]:
    """Yield each reply to one request. `timeout_s` is for the first."""
    path = os.fspath(socket_path or default_socket_path())
    request = json.dumps({"method": method, "params": params}).encode() + b"\n"
    try:
        with _connect(path, timeout_s) as connection, connection.makefile("rb") as lines:
            connection.sendall(request)
            for line in lines:
                reply = json.loads(line)
                if "error" in reply:
                    raise Error(reply["error"]["code"], reply["error"]["message"])
                connection.settimeout(None)
                yield reply["result"]
        cause = "it closed the connection"
    except FileNotFoundError:
        cause = "`gpuprocctl service install` starts one"
    except (OSError, ValueError) as error:
        cause = str(error)
    raise NoDaemon("no_daemon", f"no daemon answers at {path}: {cause}")


def call(method: str, /, **params: Any) -> Result:
    """Call any method. Like every function here, it also takes `socket_path` and `timeout_s`."""
    with closing(stream(method, **params)) as replies:
        return next(replies)


def status(**params: Any) -> Result:
    """The daemon, the machine, and what cannot be measured on it."""
    return call("status", **params)


def snapshot(**params: Any) -> Result:
    """The newest sample."""
    return call("snapshot", **params)


def subscribe(**params: Any) -> Generator[Result, None, None]:
    """The newest sample, and then each new one."""
    return stream("subscribe", **params)


def process(pid: int | None = None, **params: Any) -> Result:
    """Fresh lifetime counters of a process, by default this one."""
    return call("process", pid=os.getpid() if pid is None else pid, **params)


def clients(**params: Any) -> Result:
    """The raw connections to the GPU driver."""
    return call("clients", **params)


def readings(**params: Any) -> Generator[Result, None, None]:
    """The lines of a recording, as they are made."""
    return stream("readings", **params)


def dump(**params: Any) -> Result:
    """A machine file of this Mac."""
    return call("dump", **params)


def summary(**params: Any) -> Result:
    """Who used what over a range of the past."""
    return call("summary", **params)


def history(**params: Any) -> Result:
    """Metrics over time."""
    return call("history", **params)


def events(**params: Any) -> Result:
    """Starts, exits, throttling, sleep and the like."""
    return call("events", **params)


def counters(**params: Any) -> Result:
    """Totals since the daemon started."""
    return call("counters", **params)


def help(**params: Any) -> Result:
    """The methods and the metrics."""
    return call("help", **params)


def job_start(job: str, **params: Any) -> Result:
    """Start an account of the processes that `pid` or `name` picks."""
    return call("job.start", job=job, **params)


def job_mark(job: str, label: str, **params: Any) -> Result:
    """End a job's phase and begin the next."""
    return call("job.mark", job=job, label=label, **params)


def job_get(job: str, **params: Any) -> Result:
    """A job's report up to now."""
    return call("job.get", job=job, **params)


def job_stop(job: str, **params: Any) -> Result:
    """Stop a job, and return its report."""
    return call("job.stop", job=job, **params)


def job_list(**params: Any) -> Result:
    """The running jobs, and those that stopped last."""
    return call("job.list", **params)


class Usage(NamedTuple):
    """What a job used between two readings. A figure is None unless it is known for all of that."""

    wall_s: float | None = None
    gpu_percent: float | None = None
    gpu_power_w: float | None = None
    gpu_time_s: float | None = None
    gpu_energy_j: float | None = None
    cpu_time_s: float | None = None
    cpu_energy_j: float | None = None


def _usage_between(before: Result, after: Result) -> Usage:
    awake_s = after["covered_s"] - before["covered_s"]

    def gain(name: str) -> float | None:
        earlier = before["totals"][name] if before["measured_s"][name] else 0
        later = after["totals"][name]
        measured_s = after["measured_s"][name] - before["measured_s"][name]
        # More than the span is measured when a read catches up on one that failed.
        if abs(measured_s - awake_s) > 0.002 or None in (earlier, later):
            return None
        return float(round(later - earlier, 6))

    def rate(amount: float | None, scale: float) -> float | None:
        return round(scale * amount / awake_s, 6) if amount is not None and awake_s > 0 else None

    def unmetered_s(report: Result) -> float:
        return float(report["totals"]["unmetered_cpu_time_s"])

    # An energy is judged by its time, so that one gap does not spoil every later step.
    gpu_time_s = None if "gpu_time_s" in after["incomplete"] else gain("gpu_time_s")
    cpu_time_s = None if "cpu_time_s" in after["incomplete"] else gain("cpu_time_s")
    gpu_energy_j = None if gpu_time_s is None else gain("gpu_energy_j")
    all_metered = cpu_time_s is not None and unmetered_s(after) - unmetered_s(before) <= 0.001
    return Usage(
        wall_s=round(after["wall_s"] - before["wall_s"], 6),
        gpu_percent=rate(gpu_time_s, 100),
        gpu_power_w=rate(gpu_energy_j, 1),
        gpu_time_s=gpu_time_s,
        gpu_energy_j=gpu_energy_j,
        cpu_time_s=cpu_time_s,
        cpu_energy_j=gain("cpu_energy_j") if all_metered else None,
    )


class Job:
    """A job that is running. Losing it, as to a daemon that dies, gives one warning and no
    exception: the work that it measures matters more."""

    def __init__(self, name: str, **options: Any) -> None:
        self.name = name
        #: The final report, once the `with` block has ended; None if the job was lost.
        self.summary: Result | None = None
        self._options = options
        self._lost = False

    def _ask(self, method: str, **params: Any) -> Result | None:
        if self._lost:
            return None
        try:
            return call(method, job=self.name, **params, **self._options)
        except Error as error:
            if error.code == "invalid_params":
                raise
            # A hung daemon must not cost every later step a timeout.
            self._lost = error.code in ("no_daemon", "not_found")
            warnings.warn(f"gpuproc: {method} failed: {error}", RuntimeWarning, stacklevel=3)
            return None

    def mark(self, label: str) -> None:
        """End the current phase and begin one. Phases with one label add up."""
        self._ask("job.mark", label=label)

    def get(self) -> Result | None:
        """The report up to now."""
        return self._ask("job.get")


class measure(Job):
    """Measures this process, and by default its descendants, during a `with` block.

    Entering raises NoDaemon if there is none. `options` are `socket_path` and `timeout_s`.
    """

    def __init__(self, name: str | None = None, *, children: bool = True, **options: Any) -> None:
        super().__init__(name or f"python-{os.getpid()}-{uuid.uuid4().hex[:8]}", **options)
        self._children = children
        self._pid = 0
        self._last: Result | None = None

    def __enter__(self) -> measure:  # noqa: PYI034 (typing.Self needs Python 3.11)
        self._pid = os.getpid()
        self._last = job_start(self.name, pid=self._pid, children=self._children, **self._options)
        self.summary, self._lost = None, False
        return self

    def __exit__(self, *exception: object) -> None:
        if os.getpid() == self._pid:  # A forked worker leaves the block too.
            self.summary = self._ask("job.stop")

    def since_last(self) -> Usage:
        """What was used since the last call, or since the start."""
        before, after = self._last, self.get()
        self._last = after
        return _usage_between(before, after) if before and after else Usage()


_enclosing: dict[str, Job] = {}


def mark(label: str) -> None:
    """Begin a phase of the `gpuprocctl run` that this process is under. Elsewhere, do nothing."""
    name = os.environ.get("GPUPROC_JOB")
    if name:
        _enclosing.setdefault(name, Job(name)).mark(label)
