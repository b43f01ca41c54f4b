#!/usr/bin/env bash
# consumer.sh [BUILD_DIR [CMAKE_OPTION...]]: builds and runs test/consumer in each way that a user
# can get rota. The package is installed from BUILD_DIR, or else from a release build made here.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_packages "${core_packages[@]}" "${cron_packages[@]}" "${prometheus_packages[@]}" git ccache

library=${1-$build_root/release}
options=("${@:2}")
if (($# == 0)); then
  heading "The library alone, optimised"
  # With Boost.Test hidden, this fails unless BUILD_TESTING=OFF is honoured.
  configure "$library" -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_boost_unit_test_framework=ON \
    -DROTA_WERROR="${ROTA_WERROR:-OFF}" "${require_optional_libraries[@]}"
  build "$library"
fi

work=$library/consumer
rm -rf "$work"

# consume NAME [CMAKE_OPTION...]
consume() {
  heading "Consumer: $1"
  cmake -S "$root/test/consumer" -B "$work/$1" -G Ninja --no-warn-unused-cli \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${options[@]}" "${@:2}" >/dev/null
  build "$work/$1"
  ctest --test-dir "$work/$1" --output-on-failure --no-tests=error --timeout 60
}

with_optional=("-DOPTIONAL_LIBRARIES=cron;prometheus")
boost_only=(-DCMAKE_DISABLE_FIND_PACKAGE_cctz=ON -DCMAKE_DISABLE_FIND_PACKAGE_prometheus-cpp=ON)

# Moving the installation shows that it holds no absolute path to itself.
cmake --install "$library" --prefix "$work/staging" >/dev/null
mv "$work/staging" "$work/prefix"
consume package -DCMAKE_PREFIX_PATH="$work/prefix" "${with_optional[@]}"
consume package-boost-only -DCMAKE_PREFIX_PATH="$work/prefix" "${boost_only[@]}"

# A repository made for the purpose, so that uncommitted changes are tested too.
git init --quiet --initial-branch=main "$work/repository"
cp -R "$root"/{CMakeLists.txt,include,lib,doc,test} "$work/repository"
git -C "$work/repository" add .
git -C "$work/repository" -c user.name=rota -c user.email= -c commit.gpgSign=false \
  commit --quiet --message "Snapshot"
consume git -DGIT_URL="file://$work/repository" "${with_optional[@]}"

consume subdirectory -DSUBDIRECTORY="$work/repository" "${boost_only[@]}"

if (($# == 0)); then
  heading "Consumer: b2" # Unlike CMake, this compiles each of the library's files alone.
  need_packages libboost-tools-dev
  (cd "$root/test/consumer" && ROTA_BUILD_DIR=$work/b2 b2 -q -j"$jobs" debug-symbols=off)
  for program in core cron prometheus; do
    [[ -n $(find "$work/b2" -name "$program.passed") ]] || die "b2 skipped $program"
  done
fi
