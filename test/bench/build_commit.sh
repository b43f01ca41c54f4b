#!/usr/bin/env bash
# build_commit.sh COMMIT TARGET...: builds benchmark programs as they are in that commit, given by
# its full hash, and prints the path of their manifest.
source "$(dirname "${BASH_SOURCE[0]}")/../tools/common.sh"

dir=$build_root/bench-baseline/$1
if [[ ! -d $dir/source ]]; then
  mkdir -p "$dir/unpacking"
  git -C "$root" archive "$1" | tar --extract --directory "$dir/unpacking"
  mv "$dir/unpacking" "$dir/source"
fi

root=$dir/source configure_benchmarks "$dir/build"
build "$dir/build" "${@:2}" >&2
echo "$dir/build/test/bench/manifest.txt"
