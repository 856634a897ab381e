#!/bin/sh
# Runs a command of the build with clang in place of the compiler that it names.
shift
if command -v ccache >/dev/null; then exec ccache clang++-22 "$@"; fi
exec clang++-22 "$@"
