#!/usr/bin/env bash
# Checks that settings of a user's build which rota cannot work with are refused by name, and that
# Asio's services are safe in plug-ins. Needs the build directory, CXX and ROTA_CXXFLAGS.
set -euo pipefail
export LC_ALL=C
: "${CXX:?must name the compiler}" "${ROTA_CXXFLAGS:?must hold the flags of a program that uses rota}"
read -ra flags <<<"$ROTA_CXXFLAGS"
build=${1:?must be the build directory}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  cat "$work/said" >&2
  echo "$*" >&2
  exit 1
}

preprocess() {
  "$CXX" "${flags[@]}" "$@" -E -dM -x c++ - <<<"#include <rota/core/detail/boost_config.hpp>
#include <boost/version.hpp>" >"$work/macros" 2>"$work/said"
}

# refuses WORDS FLAG...
refuses() {
  ! preprocess "${@:2}" && grep -q "rota needs .*$1" "$work/said" || fail "${*:2} was not refused"
}

preprocess -DBOOST_SP_USE_STD_ATOMIC || fail "BOOST_SP_USE_STD_ATOMIC was refused"
boost=$(awk '$2 == "BOOST_VERSION" { print $3 }' "$work/macros")
refuses BOOST_THREAD_VERSION=5 -UBOOST_THREAD_VERSION -DBOOST_THREAD_VERSION=4
refuses BOOST_THREAD_DONT_ -DBOOST_THREAD_DONT_PROVIDE_EXECUTORS
refuses BOOST_SP_DISABLE_THREADS -DBOOST_SP_DISABLE_THREADS
for macro in BOOST_SP_USE_PTHREADS BOOST_SP_USE_SPINLOCK; do
  # Newer Boosts ignore these, and go on counting atomically.
  if ! preprocess -D$macro || ! grep -qE 'SP_COUNTED_BASE_(STD|GCC)_ATOMIC' "$work/macros"; then
    refuses $macro -D$macro
  fi
done

cat >"$work/plugin.cpp" <<'END'
#include <rota/asio/detail/service_home.hpp>
extern "C" __attribute__((visibility("default"))) void* context() {
  return &rota::detail::ServiceHome::context();
}
END
cat >"$work/host.cpp" <<'END'
#include <dlfcn.h>
#include <stdio.h>
void* use(const char* path) {
  void* plugin = dlopen(path, RTLD_NOW);
  void* context = reinterpret_cast<void* (*)()>(dlsym(plugin, "context"))();
  dlclose(plugin);
  return dlopen(path, RTLD_NOW | RTLD_NOLOAD) != nullptr ? context : nullptr;
}
int main(int, char** argv) {
  void* first = use(argv[1]);
  void* second = use(argv[2]);
  puts(!first || !second ? "unloaded" : first == second ? "shared" : "kept and apart");
}
END
# With nothing else exported, no unique symbol of GCC's keeps the plug-in loaded by chance.
echo '{ global: context; local: *; };' >"$work/exports"
"$CXX" "${flags[@]}" -fPIC -shared -Wl,--version-script="$work/exports" "$work/plugin.cpp" \
  -o "$work/a.so" -ldl -pthread
cp "$work/a.so" "$work/b.so"
"$CXX" "$work/host.cpp" -o "$work/host" -ldl
"$work/host" "$work/a.so" "$work/b.so" >"$work/said"
grep -q "kept and apart" "$work/said" || fail "each plug-in must keep a context of its own"

# The package's own file, with its targets left out so that nothing need be installed.
[[ -f $build/lib/rota-config.cmake ]] || exit 0
mkdir -p "$work"/{package,project,other/boost}
cp "$build/lib/rota-config.cmake" "$work/package"
touch "$work/package/rota-targets.cmake"
echo "#define BOOST_VERSION $((boost + 100))" >"$work/other/boost/version.hpp"
cat >"$work/project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
if(OTHER_BOOST)
  add_library(Boost::headers INTERFACE IMPORTED)
  set_target_properties(Boost::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${OTHER_BOOST}")
endif()
set(Boost_LIBRARIES mine)
find_package(rota CONFIG REQUIRED)
if(NOT Boost_LIBRARIES STREQUAL mine OR NOT TARGET Boost::thread)
  message(FATAL_ERROR "Boost_LIBRARIES is ${Boost_LIBRARIES}, or Boost::thread is missing")
endif()
END
configure() {
  cmake -S "$work/project" -B "$work/out" -Drota_DIR="$work/package" "$@" >"$work/said" 2>&1
}
boost_dir=$(sed -n 's/^Boost_DIR:[A-Z]*=//p' "$build/CMakeCache.txt")
configure -DCMAKE_PREFIX_PATH="$boost_dir" || fail "the package failed with its own Boost"
! configure -DOTHER_BOOST="$work/other" && grep -q "rota was built with Boost" "$work/said" ||
  fail "the package accepted another Boost"
