#!/usr/bin/env bash
# fuzz.sh [MINUTES]: fuzzes the cron parser with libFuzzer. The corpus is kept between runs.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

seconds=$(seconds_in "${1-10}")
need_packages "${core_packages[@]}" "${cron_packages[@]}"
cxx=$(clang_with_sanitizers)

dir=$build_root/fuzz
mkdir -p "$dir/corpus"
cd "$root"

"$cxx" -std=c++20 -O1 -g -DBOOST_THREAD_VERSION=5 -Iinclude -Ilib -Itest \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  test/fuzz/cron_fuzz.cpp lib/cron/*.cpp lib/core/text.cpp -lcctz -o "$dir/cron_fuzz"

# Inputs run a little past the parser's limit of 1,024 characters.
exec "$dir/cron_fuzz" "$dir/corpus" -dict=test/fuzz/cron.dict -max_len=1100 -timeout=10 \
  -max_total_time="$seconds" -artifact_prefix="$dir/" -print_final_stats=1
