# shellcheck shell=bash
# What the scripts share: installing missing tools, and finding the command.

packages=()

has() { command -v "$1" >/dev/null; }

# need COMMAND_OR_FILE DEBIAN_PACKAGE…
need() { has "$1" || [[ $1 == /* && -e $1 ]] || packages+=("${@:2}"); }

need_compilers() {
  need gcc gcc libc6-dev
  has clang-19 || need clang clang
}

# Clang's sanitisers are a package of their own, for each version.
need_clang_sanitizers() {
  local clang version
  clang=$(command -v clang-19 || command -v clang)
  version=$("$clang" -dumpversion)
  need "$("$clang" -print-resource-dir)/include/sanitizer/msan_interface.h" "libclang-rt-${version%%.*}-dev"
}

need_rust_target() { [[ -d $(rustc --print target-libdir --target "$1") ]] || add_to_rust target "$1"; }

# add_to_rust target|component NAME
add_to_rust() {
  echo "Installing with rustup: the $1 $2" >&2
  rustup "$1" add "$2"
}

# Each line is `field PRIME` or `curve NAME`: the project's test data, up to a size in bits.
test_subjects() {
  awk -F '\t' -v most="$1" '$2 <= most { print "field", ($1 == "-" ? $3 : $1) }' crates/prime/tests/data/primes.tsv
  basename --suffix .toml crates/curve/named/*.toml | sed 's/^/curve /'
}

install_needed() {
  if ! has cargo; then
    echo "This needs Rust: see https://rustup.rs" >&2
    exit 2
  fi
  ((${#packages[@]})) || return 0
  if ! has apt-get; then
    echo "This needs what these Debian packages hold: ${packages[*]}" >&2
    exit 2
  fi
  echo "Installing with apt-get: ${packages[*]}" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${packages[@]}"
  packages=()
}

# Builds the command, unless LIMBSMITH names one.
find_limbsmith() {
  if [[ -z ${LIMBSMITH:-} ]]; then
    cargo build --quiet --release
    LIMBSMITH=${CARGO_TARGET_DIR:-target}/release/limbsmith
  fi
  LIMBSMITH=$(realpath "$(command -v "$LIMBSMITH")")
  export LIMBSMITH
}
