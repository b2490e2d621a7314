#!/bin/sh
# Runs the link test's program as wasm under Node, in a debug build and with LTO.
# Needs a Rust with the wasm32-unknown-unknown target, which is why `cargo test` leaves it out.
set -eu
cd "$(dirname "$0")/fixtures/crates"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$work/target}"
target=wasm32-unknown-unknown

cargo build --quiet -p symbel-sets-macros
build() {
    rustc --edition=2024 -Dwarnings --target $target --out-dir "$work" -L "$work" \
        -L "$CARGO_TARGET_DIR/debug" "$@"
}
for lto in off fat; do
    level=-Copt-level=$([ $lto = off ] && echo 0 || echo 3)
    build ../../../src/lib.rs "$level" --crate-type=rlib --crate-name=symbel_sets \
        --extern symbel_sets_macros
    build base.rs "$level" --crate-type=rlib --extern symbel_sets
    build extra.rs "$level" --crate-type=rlib --extern base
    build wasm.rs --crate-name=app "$level" -Clto=$lto --crate-type=cdylib --extern base --extern extra
    # Twice, since the linker runs the constructors again at each call.
    node -e '
        const module = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
        const { report, memory } = new WebAssembly.Instance(module).exports;
        report();
        const start = report();
        const bytes = new Uint8Array(memory.buffer, start);
        process.stdout.write(bytes.slice(0, bytes.indexOf(0)));
    ' "$work/app.wasm" | diff app.out -
done
echo "symbol sets work on $target"
