#!/usr/bin/env bash
# Checks that the library's folders form layers, and that Boost's internals are named in one file.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
shopt -s nullglob globstar

# Each may include itself and those before it. The leaves (cron, asio, ...) may include them all.
layers=(core queue pool timer future service)
status=0

complain() {
  echo "$*" >&2
  status=1
}

# An include of rota's own, which is <rota/...>, <LAYER/...> or anything in quotes.
any_layer=$(IFS='|' && echo "${layers[*]}")
own_include="^\s*#\s*include\s*(<(rota|$any_layer)/|\")"

allowed=""
for layer in "${layers[@]}"; do
  allowed+=${allowed:+|}$layer
  # A quoted name with no folder is a neighbour in the same layer.
  permitted="include\s*([<\"](rota/)?($allowed)/\w|\"[^/\"]+\")"
  for file in {include/rota,lib}/"$layer"/**/*.?pp; do
    while read -r line; do
      complain "$file:$line: $layer may include only ${allowed//|/, }"
    done < <(grep -nE "$own_include" "$file" | grep -vE "$permitted")
  done
done

mapfile -t users < <(grep -rlE 'boost::detail|exception_detail' include lib)
if [[ ${#users[@]} != 1 || ${users[0]} != */future/* ]]; then
  complain "Boost's detail names belong in exactly one file of future/, but are in: ${users[*]:-none}"
fi

exit $status
