#!/usr/bin/env bash
# matrix.sh [ROW...]: runs the tests in other configurations than that of `test/run`, unoptimised.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Each build system meets each compiler, Boost and linkage; each Boost, each compiler and linkage.
all_rows=(
  cmake-gcc-newest-shared
  cmake-clang-system-static
  b2-gcc-system-shared
  b2-clang-newest-static
)

newest_boost=$(realpath --canonicalize-missing "${ROTA_NEWEST_BOOST:-$build_root/newest-boost}")

need_newest_boost() {
  [[ ! -e $newest_boost/include/boost/version.hpp ]] || return 0
  [[ -z ${ROTA_NEWEST_BOOST-} ]] ||
    die "ROTA_NEWEST_BOOST ($ROTA_NEWEST_BOOST) has no include/boost/version.hpp"
  has_command micromamba ||
    die "micromamba is missing. It fetches the newest Boost; install it, or set ROTA_NEWEST_BOOST" \
      "to the prefix of a Boost that you have."
  micromamba create --yes --prefix "$newest_boost" --override-channels --channel conda-forge \
    libboost-devel
}

# test_with_cmake DIR CXX BOOST LINKAGE
test_with_cmake() {
  local options=(-DCMAKE_CXX_COMPILER="$2")
  [[ $4 == static ]] || options+=(-DBUILD_SHARED_LIBS=ON)
  if [[ $3 == newest ]]; then
    # conda-forge's Boost needs the newer libstdc++ that lies beside it.
    local flags="-L$newest_boost/lib -Wl,-rpath,$newest_boost/lib"
    options+=(-DBoost_ROOT="$newest_boost" -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="$flags")
  fi

  configure_tests "$1" -O0 "${options[@]}"
  build "$1" all headers
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error
  "$root/test/tools/consumer.sh" "$1" "${options[@]}"
}

# test_with_b2 DIR CXX BOOST LINKAGE
test_with_b2() {
  need_packages libboost-tools-dev
  local toolset=gcc
  [[ $2 != clang* ]] || toolset=clang
  mkdir -p "$1"
  echo "using $toolset : : $2 ;" >"$1/user-config.jam"

  local options=(--user-config="$1/user-config.jam" -j"$jobs" link="$4" debug-symbols=off)
  [[ $3 == system ]] || options+=(--boost="$newest_boost")
  (cd "$root" && ROTA_BUILD_DIR=$1 b2 -q "${options[@]}" . test)

  # b2 skips a suite whose dependency it did not find; here that is a failure.
  local suite
  for suite in cron prometheus; do
    [[ -n $(find "$1" -name "test_$suite.passed") ]] || die "b2 skipped the $suite tests"
  done
}

rows=("${@:-${all_rows[@]}}")
for row in "${rows[@]}"; do
  [[ $row =~ ^(cmake|b2)-(gcc|clang)-(system|newest)-(static|shared)$ ]] ||
    die "ROW ($row) must be {cmake,b2}-{gcc,clang}-{system,newest}-{static,shared}"
done

need_test_packages
[[ ${rows[*]} != *newest* ]] || need_newest_boost

for row in "${rows[@]}"; do
  heading "$row"
  IFS=- read -r system compiler boost linkage <<<"$row"
  cxx=g++
  if [[ $compiler == clang ]]; then
    versions=()
    [[ $boost == newest ]] || versions=("${clang_range[@]}")
    clang=$(llvm_tool clang "${versions[@]}")
    cxx=${clang/clang/clang++}
  fi
  "test_with_$system" "$build_root/matrix/$row" "$cxx" "$boost" "$linkage"
done
heading "Passed: ${rows[*]}"
