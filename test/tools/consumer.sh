#!/usr/bin/env bash
# consumer.sh [WAY...]: builds and runs test/consumer in those ways of getting rota, or in all.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$root/test/tools/consuming.sh"

(($# > 0)) || set -- package git subdirectory b2
for way; do
  [[ $way =~ ^(package|git|subdirectory|b2)$ ]] ||
    die "WAY ($way) must be package, git, subdirectory or b2"
done

need_packages "${core_packages[@]}" "${cron_packages[@]}" "${prometheus_packages[@]}"

dir=$build_root/release
for way; do
  if [[ $way == package ]]; then
    heading "The library alone, optimised"
    # With Boost.Test hidden, this fails unless BUILD_TESTING=OFF is honoured.
    configure "$dir" -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_boost_unit_test_framework=ON \
      -DROTA_WERROR="${ROTA_WERROR:-OFF}" "${require_optional_libraries[@]}"
    build "$dir"
  fi
  "consume_$way" "$dir"
done
