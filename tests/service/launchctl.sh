#!/bin/sh
# A stand-in for launchctl, with its documented exit statuses. Its state is the folder $STATE:
#   graphical         somebody is logged in at the screen
#   sudo              the caller counts as root
#   disabled.JOB      as after `launchctl disable`
#   next.VERB         statuses that the next calls of VERB give, one a line
#   JOB/              a loaded job, which launchd.py looks after
# JOB is a service target, with - for each /.
PATH=/usr/bin:/bin
verb=$1
echo "$*" >>"$STATE/calls"
shift
[ "$verb" != kickstart ] || { [ "$1" = -k ] && shift; } || exit 64

refuse() {
    echo "$verb failed: $1: $2" >&2
    exit "$1"
}

if [ -s "$STATE/next.$verb" ]; then
    status=$(sed -n 1p "$STATE/next.$verb")
    later=$(sed 1d "$STATE/next.$verb")
    printf %s "$later" >"$STATE/next.$verb"
    refuse "$status" "as the test asked"
fi

case $1 in
gui/*) [ -e "$STATE/graphical" ] || refuse 125 "Domain does not support specified action" ;;
user/*) ;;
system | system/*) [ "$verb" = print ] || [ -e "$STATE/sudo" ] || refuse 1 "Operation not permitted" ;;
*) refuse 64 "Unrecognized target specifier" ;;
esac

target=$1
[ "$verb" != bootstrap ] || target=$1/$(basename "$2" .plist)
name=$(echo "$target" | tr / -)
job=$STATE/$name

case $verb in
enable) rm -f "$STATE/disabled.$name" ;;
print)
    case $target in gui/*/* | user/*/* | system/*) ;; *) exit 0 ;; esac
    [ -d "$job" ] || refuse 113 "Could not find service"
    printf '%s = {\n' "$target"
    cat "$job/printed" 2>/dev/null
    echo '}'
    ;;
bootstrap)
    [ ! -e "$STATE/disabled.$name" ] || refuse 119 "Service is disabled"
    [ ! -d "$job" ] || refuse 5 "Input/output error"
    # The first try after a bootout comes too soon.
    ! rm "$STATE/leaving.$name" 2>/dev/null || refuse 5 "Input/output error"
    exec "$PYTHON" -IS "$(dirname "$0")/launchd.py" "$job" "$1" "$2"
    ;;
bootout)
    [ -d "$job" ] || refuse 3 "No such process"
    [ ! -e "$job/stop" ] || refuse 36 "Operation now in progress"
    touch "$STATE/leaving.$name" "$job/stop"
    ;;
kickstart)
    [ -d "$job" ] || refuse 113 "Could not find service"
    touch "$job/kick"
    ;;
*) refuse 64 "Unrecognized subcommand" ;;
esac
