"""launchd.py JOB_FOLDER DOMAIN PLIST checks a plist and keeps its program running, as launchd does."""

import os
import plistlib
import pwd
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

THROTTLE_S = 0.5  # launchd's is 10
EX_CONFIG = 78
KEY_TYPES = {
    "Label": str,
    "ProgramArguments": list,
    "UserName": str,
    "LimitLoadToSessionType": list,
    "RunAtLoad": bool,
    "KeepAlive": bool,
    "ProcessType": str,
    "Umask": int,
    "StandardErrorPath": str,
}


def refuse(status, reason):
    print(f"Bootstrap failed: {status}: {reason}", file=sys.stderr)
    sys.exit(status)


def check(plist, path, domain):
    if any(not isinstance(value, KEY_TYPES.get(key, ())) for key, value in plist.items()):
        refuse(109, "Invalid property list")
    if plist["Label"] != path.stem or not os.path.isabs(plist["ProgramArguments"][0]):
        refuse(109, "Invalid property list")
    if path.stat().st_mode & 0o022 or (domain == "system" and path.stat().st_uid != os.geteuid()):
        refuse(122, "Path had bad ownership/permissions")
    session = {"gui": "Aqua", "user": "Background", "system": "System"}[domain.split("/")[0]]
    usual = "System" if domain == "system" else "Aqua"
    if session not in plist.get("LimitLoadToSessionType", [usual]):
        refuse(134, "Service cannot load in requested session")


def start(plist, uid):
    try:
        with open(plist.get("StandardErrorPath", os.devnull), "ab") as log:
            return subprocess.Popen(
                plist["ProgramArguments"],
                stderr=log,
                cwd="/",
                env={"HOME": "/var/empty", "XPC_SERVICE_NAME": plist["Label"]},
                umask=plist.get("Umask", 0o022),
                user=uid if uid != os.getuid() else None,
            )
    except OSError:
        return None


def publish(job, name, text):
    (job / "draft").write_text(text)
    (job / "draft").replace(job / name)


def is_told(job):
    return not job.exists() or (job / "stop").exists() or (job / "kick").exists()


def supervise(job, plist, uid):
    last_exit = "last exit code = (never exited)"
    while job.exists() and not (job / "stop").exists():
        (job / "kick").unlink(missing_ok=True)
        child = start(plist, uid)
        status = EX_CONFIG
        if child:
            publish(job, "printed", f"\tstate = running\n\tpid = {child.pid}\n\t{last_exit}\n")
            while child.poll() is None and not is_told(job):
                time.sleep(0.02)
            child.terminate()
            status = child.wait()
        last_exit = f"last exit code = {status}"
        if status < 0:
            last_exit = f"last terminating signal = {-status}"
        if is_told(job):
            continue
        publish(job, "printed", f"\tstate = spawn scheduled\n\t{last_exit}\n")
        again_at = time.monotonic() + (THROTTLE_S if plist.get("KeepAlive") else float("inf"))
        while time.monotonic() < again_at and not is_told(job):
            time.sleep(0.02)
    shutil.rmtree(job, ignore_errors=True)


def main():
    job, domain, path = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    if not path.exists():
        refuse(2, "No such file or directory")
    plist = plistlib.loads(path.read_bytes())
    check(plist, path, domain)
    if domain == "system":
        uid = pwd.getpwnam(plist.get("UserName", "root")).pw_uid
    else:
        uid = int(domain.split("/")[1])
    job.mkdir()
    if os.fork() > 0:
        return
    nowhere = os.open(os.devnull, os.O_RDWR)
    for fd in range(3):
        os.dup2(nowhere, fd)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, most_files))
    supervise(job, plist, uid)


main()
