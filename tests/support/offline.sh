#!/bin/sh
# Runs a command in a network namespace that has only loopback. Without one, tests that need it skip.
unshare -rn true 2>/dev/null || exec "$@"
exec unshare -rn sh -c 'ip link set lo up && exec "$@"' sh "$@"
