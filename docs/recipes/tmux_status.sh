#!/bin/sh
# For ~/.tmux.conf:  set -g status-right '#(/path/to/tmux_status.sh)'

# An average needs the agent, so a poll never starts a daemon of its own. Unknown is "-".
gpuprocctl get gpu_percent gpu_power_w gpu_temp_c --over 5s 2>/dev/null | LC_ALL=C awk '
    function shown(value, unit) { return value == "-" ? "-" : sprintf("%.0f%s", value, unit) }
    { print "GPU", shown($1, "%"), shown($2, "W"), shown($3, "C") }
    END { if (NR == 0) print "GPU off-line" }'
