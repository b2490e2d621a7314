#!/bin/sh
# Builds a benchmark of this folder against the static library, and runs it with the other arguments.
set -eu
cd "$(dirname "$0")/../../.."
name=$1
shift
release=${CARGO_TARGET_DIR:-target}/release
cargo build --quiet --release -p symbel-c
cc -O2 -I crates/symbel-c/include -I crates/symbel-sets/include "crates/symbel-c/benches/$name.c" \
    "$release/libsymbel_c.a" -lm -ldl -pthread -o "$release/$name-from-c"
"$release/$name-from-c" "$@"
