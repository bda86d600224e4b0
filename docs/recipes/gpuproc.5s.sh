#!/bin/sh
# A SwiftBar plug-in: copy it to your plug-in folder. The "5s" in its name is how often it runs.
PATH=$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin

if ! summary=$(gpuprocctl summary --since 5s --by app --limit 5 --json 2>/dev/null); then
    printf 'GPU -\n---\ngpuprocd is not running\n'
    exit 0
fi

# SwiftBar obeys what follows a "|", and takes leading dashes for a submenu: names must stay text.
printf '%s\n' "$summary" | jq -r '
    def shown(unit): if . == null then "-" else "\(round)\(unit)" end;
    def plain: (. // "?") | gsub("[|[:cntrl:]]"; " ");
    "GPU \(.system.gpu_percent.avg | shown("%")) \(.system.gpu_power_w.avg | shown("W"))",
    "---",
    (.processes[] | select(.gpu_time_s > 0)
        | "\(.gpu_percent_avg | shown("%")) \(.name | plain) | emojize=false symbolize=false")'
