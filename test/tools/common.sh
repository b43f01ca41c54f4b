# shellcheck shell=bash disable=SC2034
# Paths, package lists and build steps shared by the scripts.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_root=$(realpath --canonicalize-missing "${ROTA_BUILD_DIR:-$root/build}")
jobs=${ROTA_JOBS:-$(nproc)}

source "$root/test/tools/packages.sh"

core_packages=(g++ cmake ninja-build libboost-dev libboost-thread-dev libboost-chrono-dev)
cron_packages=(libcctz-dev tzdata)
prometheus_packages=(prometheus-cpp-dev)
test_packages=("${core_packages[@]}" "${cron_packages[@]}" "${prometheus_packages[@]}"
  libboost-test-dev libboost-program-options-dev curl)

# The Clangs to use with the system's Boost: later ones refuse Boost.Thread before 1.88.
clang_range=(16 18)

# Without these, a dependency that CMake failed to find would quietly drop its tests.
require_optional_libraries=(
  -DCMAKE_REQUIRE_FIND_PACKAGE_cctz=ON -DCMAKE_REQUIRE_FIND_PACKAGE_prometheus-cpp=ON)

heading() { printf '\n== %s\n' "$*" >&2; }

die() {
  echo "error: $*" >&2
  exit 2
}

need_test_packages() {
  need_packages "${test_packages[@]}"
  need_promtool "$build_root/promtool"
}

# configure DIR [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$1" -G Ninja --no-warn-unused-cli "${@:2}" >/dev/null
}

# configure_tests DIR COMPILER_FLAGS [CMAKE_OPTION...]: assertions and injected delays are on.
configure_tests() {
  configure "$1" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="$2" -DROTA_CHAOS=ON \
    "${require_optional_libraries[@]}" "${@:3}"
}

# configure_plain_tests DIR: the build of `test/run`. CI sets ROTA_WERROR.
configure_plain_tests() {
  configure_tests "$1" "-O1 -g1" -DROTA_WERROR="${ROTA_WERROR:-OFF}"
}

# build DIR [TARGET...]
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "$jobs" --target "${targets[@]:-all}"
}

# seconds_in MINUTES
seconds_in() {
  [[ $1 =~ ^[1-9][0-9]{0,5}$ ]] || die "MINUTES ($1) must be a whole number from 1 to 999999"
  echo $(($1 * 60))
}
