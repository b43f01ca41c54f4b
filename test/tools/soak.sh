#!/usr/bin/env bash
# soak.sh [MINUTES]: runs the stress test for that long.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

seconds=$(seconds_in "${1-20}")
ROTA_STRESS_SECONDS=$seconds exec "$root/test/tools/suite.sh" soak stress --log_level=message
