#!/bin/sh
# Runs a command in a network namespace that has only loopback, since prism listens on all
# interfaces. It needs Linux, with unshare from util-linux and ip from iproute2.
exec unshare --map-root-user --net sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "$@"
