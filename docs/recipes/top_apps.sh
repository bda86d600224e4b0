#!/bin/sh
# The five apps that used the most GPU energy in the last hour: joules, a tab and the name.
set -eu

# Apple's nc stops sending at the end of its input. OpenBSD's, as on Linux, must be told to.
half_close=-N
[ "$(uname)" != Darwin ] || half_close=

reply=$(echo '{"method":"summary","params":{"since":"1h","by":"app","sort":"gpu_energy_j","limit":5}}' |
    nc $half_close -U "$(gpuprocctl socket-path)")
printf '%s\n' "$reply" | jq -r '
    if .error then error(.error.message) else .result.processes[] end
    | [.gpu_energy_j // "unknown", .name] | @tsv'
