"""type_lines.py SHELL FOLDER types each line of stdin, tabs and all, into an interactive shell that
has the completions in FOLDER. It prints the words that the program would have been given."""

import os
import pty
import re
import sys

shell, folder = sys.argv[1:]
SHOW = "printf '%s%s %s>>\\n' '<' '<'"
POSIX = f"""PS1=$(printf %s%s rea dy%%%%)
gpuprocctl() {{ {SHOW} "gpuprocctl $*"; }}; gpuprocd() {{ {SHOW} "gpuprocd $*"; }}
"""
SETUP = {
    "bash": f"{POSIX}. '{folder}/gpuprocctl.bash'; . '{folder}/gpuprocd.bash'",
    "zsh": f"{POSIX}fpath=('{folder}' $fpath); autoload compinit; compinit -u -D",
    "fish": f"""function fish_prompt; printf %s%s rea dy%; end
function gpuprocctl; {SHOW} "gpuprocctl $argv"; end; function gpuprocd; {SHOW} "gpuprocd $argv"; end
set fish_autosuggestion_enabled 0; set fish_complete_path '{folder}'""",
}
FLAGS = {"bash": ["--norc", "--noprofile"], "zsh": ["-f"], "fish": ["--no-config", "--private"]}

with open("setup", "w") as file:
    file.write(SETUP[shell])
pid, terminal = pty.fork()
if pid == 0:
    os.environ.update(TERM="dumb", INPUTRC=os.devnull)
    os.execvp(shell, [shell, *FLAGS[shell], "-i"])


def enter(line, awaited):
    os.write(terminal, line.encode() + b"\n")
    seen = ""
    while not (found := re.search(awaited, seen, re.DOTALL)):
        block = os.read(terminal, 65536)
        if not block:
            sys.exit(f"{shell} ended after: {seen}")
        seen += block.decode(errors="replace")
    return found


enter("source ./setup", "ready%")
for typed in sys.stdin.read().splitlines():
    print(enter(typed, r"<< (gpuproc.*?)>>.*ready%").group(1))
os.kill(pid, 9)
os.close(terminal)  # On macOS a process does not end while its terminal holds unread output.
os.waitpid(pid, 0)
