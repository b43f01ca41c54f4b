#!/usr/bin/env bash
# The compose example tells the story that it is meant to, and its hour-long calls are cancelled.
set -euo pipefail

actual=$(timeout 60 "$1/doc/examples/compose")
diff - <(echo "$actual") <<'END'
A hedged request, when the primary is quick:
  primary answered; backup was cancelled
A hedged request, when the primary is stuck:
  backup answered; primary was cancelled
A scatter-gather with a deadline of 500 ms:
  shard 1 answered
  shard 2 missed the deadline
  shard 3 failed: connection refused
  shard 4 answered
END
