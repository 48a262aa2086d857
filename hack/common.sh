# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout's root and defines what they share.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/capo-rs/target}"
BINARY="$CARGO_TARGET_DIR/debug/capo-rs"

# Cargo goes by the times of files, so it would take what another checkout built in this folder for this one's.
built_from="$CARGO_TARGET_DIR/built-from"
if [[ -f "$built_from" && ! "$(<"$built_from")" -ef . ]]; then
  cargo clean --locked --workspace
  cargo clean --locked --workspace --release
  rm "$built_from"
fi
[[ -f "$built_from" || ! -d "$CARGO_TARGET_DIR" ]] || pwd >"$built_from"

say() {
  printf '\n==> [%dm%02ds] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*" >&2
}

# Puts the lab's tools on PATH and its clusters and clouds in the environment.
enter_lab() {
  local exports
  exports=$(hack/lab env)
  eval "$exports"
}

# Naming a test, however small, gives the dependencies the features that tests need, so they are compiled only once.
build() {
  cargo build --locked --workspace --bin capo-rs --test layers
}

# Builds the provider, makes a release of it, and has clusterctl install that in the running lab.
deploy() {
  build
  hack/release
  hack/lab deploy out/clusterctl.yaml "$BINARY"
}

# A lab that is running is used and left running. Otherwise a fresh one is started, and stopped at the end.
# The one argument that it takes is --boot.
# shellcheck disable=SC2120
start_lab() {
  if hack/lab status >/dev/null 2>&1; then
    hack/lab up "$@" # fails if it is of the other kind
  else
    trap 'hack/lab down' EXIT
    hack/lab up --fresh "$@"
  fi
  enter_lab
}
