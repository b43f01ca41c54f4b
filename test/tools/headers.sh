#!/usr/bin/env bash
# Compiles each public header alone.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_packages "${test_packages[@]}"
configure_plain_tests "$build_root/test"
build "$build_root/test" headers
