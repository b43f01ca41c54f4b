#!/usr/bin/env bash
# Compiles each public header alone.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_packages "${test_packages[@]}"
configure_tests "$build_root/headers" -O1
build "$build_root/headers" headers
