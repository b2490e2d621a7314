#!/bin/sh
# Builds calls.c against the static library, and runs it.
set -eu
cd "$(dirname "$0")/../../.."
release=${CARGO_TARGET_DIR:-target}/release
cargo build --quiet --release -p symbel-c
cc -O2 -I crates/symbel-c/include -I crates/symbel-sets/include crates/symbel-c/benches/calls.c \
    "$release/libsymbel_c.a" -lm -ldl -pthread -o "$release/calls-from-c"
"$release/calls-from-c"
