#!/usr/bin/env bash
# suite.sh test|soak|tsan|asan [FOLDER [ARGS]]: builds and runs all the tests, or one folder.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

variant=$1
folder=${2-}
dir=$build_root/$variant
if [[ -n $folder ]] && ! compgen -G "$root/test/$folder/*_test.cpp" >/dev/null; then
  die "there are no tests in test/$folder"
fi

need_test_packages

if [[ $variant == ?san ]]; then
  # Clang instruments the code in under half of GCC's time, and gives CI a second compiler.
  CXX=${CXX:-$(clang_with_sanitizers "${clang_range[@]}")}
  export CXX
  # Without this, reports have no names in them, and so match no suppression.
  has_command llvm-symbolizer || need_packages llvm
  symbolizer="external_symbolizer_path='$(command -v llvm-symbolizer)'"
fi

# Large units make a whole build quicker, and small ones the rebuild after an edit.
units=(-DROTA_ONE_UNIT=ON)
[[ -z $folder || $variant == soak ]] || units=(-DROTA_ONE_UNIT=OFF)

# The sanitizers' builds are not optimised: that halves their time, and keeps every access in sight.
case $variant in
  test)
    configure_plain_tests "$dir" "${units[@]}"
    ;;
  soak)
    configure_tests "$dir" "-O1 -g1" "${units[@]}"
    ;;
  tsan)
    # GCC warns at every fence that ThreadSanitizer does not model it. Clang lacks that warning.
    configure_tests "$dir" "-O0 -g1 -fsanitize=thread -Wno-unknown-warning-option -Wno-tsan" \
      -DROTA_DOC_TESTS=OFF "${units[@]}"
    # The tests of fork() start threads in the child.
    export TSAN_OPTIONS="suppressions='$root/test/tools/tsan.supp' halt_on_error=1 \
      second_deadlock_stack=1 die_after_fork=0 $symbolizer ${TSAN_OPTIONS-}"
    ;;
  asan)
    configure_tests "$dir" "-O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
      -D_GLIBCXX_ASSERTIONS" -DROTA_DOC_TESTS=OFF "${units[@]}"
    export ASAN_OPTIONS="detect_leaks=1 detect_stack_use_after_return=1 $symbolizer ${ASAN_OPTIONS-}"
    export UBSAN_OPTIONS="print_stacktrace=1 ${UBSAN_OPTIONS-}"
    ;;
esac

# Older sanitizer runtimes crash at start-up under the address randomisation of newer kernels.
launcher=()
if [[ $variant == ?san ]] && setarch --addr-no-randomize true 2>/dev/null; then
  launcher=(setarch --addr-no-randomize)
fi

if [[ -n $folder ]]; then
  build "$dir" "test_$folder"
  exec "${launcher[@]}" "$dir/test/test_$folder" "${@:3}"
fi
build "$dir"
options=(--test-dir "$dir" --parallel "$jobs" --output-on-failure --no-tests=error)
# These two only read the sources, so a sanitizer has nothing to watch.
[[ $variant == test ]] || options+=(--exclude-regex '^(compile_errors|layout)_test$')
exec "${launcher[@]}" ctest "${options[@]}"
