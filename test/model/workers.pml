/* shift.cpp. Each inline is the Shift function of its name. An inline returns nothing, so where
 * the function has an answer, it jumps to a label of pool.pml's `worker`, or of search(). */

#define isSpare() (CORE_TIMES_OUT || onDuty > CORE)
#define mayTimeOut() (isSpare() && (onDuty > 1 || holds == 0))

/* PoolParts::isFinished reads the holds, into `unheld`, and then the queue. */
#define mayBeFinished() (sealed || phase >= STOP)
#define isFinished() (phase >= STOP || (unheld && isDrained()))

/* A WorkSource::take that succeeds, once `ready`. It is one step, because shutdownNow() waits out
 * the consumers' gate before it touches the queue. */
#define canTake() (!diverted && hasTasks())

inline take(ready) {
#if WITHOUT == HEAD_LOCK
  atomic { ready && canTake() -> task = slot[head]; getUp() };
  atomic { settle(task); task = NONE; slot[head] = NONE; head++ }
#else
  atomic { ready && canTake() -> pop(); getUp() }
#endif
}

/* Forgets the last sleep, so that states which differ only in that are one. */
inline getUp() {
  asleep = false; chore = false; timed[me] = false; signalled[me] = false
}

inline takeMail() {
  settle(mailbox[me]); mailbox[me] = NONE; getUp()
}

inline retire() { /* Crew::retire, and the end of the Decision. */
  onDuty--; exiting++; unheld = false; unlock()
}

/* The first half of tryRetire(). publish() would change nothing, as the pool is not running. */
inline retireIfFinished() {
  if
  :: atomic { isFinished() -> retire() }; goto retired
  :: atomic { !isFinished() -> unheld = false }
  fi
}

/* The second half, after a keep-alive has run out. Ends the Decision. */
inline retireIfSpare() {
  if
  :: mayTimeOut() ->
     atomic { publish(1) };
     if
     :: open
     :: !open && (producers == 0 || WITHOUT == LOOK_AT_GATE) ->
        if
        :: onDuty > 1 || holds == 0
        :: else -> goto stay
        fi;
        if
        :: isDrained()
        :: else -> goto stay
        fi
     :: else -> goto stay
     fi;
     atomic { noteChange(); retire() };
     goto retired
  :: else
  fi;
stay:
  atomic { publish(0); unlock() }
}

/* What follows the push: the last look. It goes on from here only if it is to sleep. */
inline lieDown() {
  if
  :: hasTasks() && WITHOUT != LAST_LOOK ->
     atomic { idleRemove(); unlock() }; goto rested
  :: (!hasTasks() || WITHOUT == LAST_LOOK) && sealed && WITHOUT != LOOK_AT_FINISH ->
     unheld = holds == 0;
     if
     :: isFinished() -> atomic { unheld = false; idleRemove(); unlock() }; goto rested
     :: atomic { !isFinished() -> unheld = false }
     fi
  :: else
  fi
}

inline napForEver() {
  stayedForHolds = stayedForHolds || isSpare(); unlock()
}

/* rest() for a lookout, which takes no last look. Its watch always ends. */
#define shouldKeepWatch() (watchesLeft > 0 && phase == RUNNING && !watched && sleeping + 1 < onDuty)

inline keepWatch() {
  atomic { !mutex && shouldKeepWatch() -> lock(); watchesLeft--; idlePushAtBottom() };
  atomic { watched = true; unlock() };
  if
  :: atomic { !mutex && !linked[me] -> asleep = true }; goto rested
  :: atomic { !mutex && linked[me] && WITHOUT != WATCH_ENDS -> idleRemove() }
  fi
}

/* How a sleep will end is chosen as it begins. A keep-alive need never run out, so it cannot hide
 * a lost wake-up. Leaves `asleep` set if the worker must wait for its signal. */
inline rest() {
  if
  :: atomic { !mutex && !mayBeFinished() -> lock(); idlePush() }
  :: atomic { !mutex && mayBeFinished() -> lock(); unheld = holds == 0 };
     retireIfFinished();
     atomic { idlePush() }
  fi;
  lieDown();
  if
  :: atomic { !mayTimeOut() -> asleep = true; napForEver() }
  :: atomic { mayTimeOut() -> asleep = true; timed[me] = true; unlock() }
  :: atomic { mayTimeOut() -> unlock() };
progress_of_time: /* Any endless run that does not pass here is a livelock. */
     if
     :: atomic { !mutex && !linked[me] -> asleep = true }; goto rested
     :: atomic { !mutex && linked[me] && !mayBeFinished() -> lock(); idleRemove() }
     :: atomic { !mutex && linked[me] && mayBeFinished() -> lock(); idleRemove() };
        unheld = holds == 0;
        retireIfFinished()
     fi;
     retireIfSpare()
#if STANDS_IN
  :: atomic { !mayTimeOut() && alarms > 0 -> alarms--; napForEver() }; /* Sideline::awaitChore */
     if
     :: atomic { !mutex && !linked[me] -> asleep = true }
     :: atomic { !mutex && linked[me] -> idleRemove(); chore = true }
     fi
#endif
  fi
}

inline endSearch() {
  if
  :: atomic { searching > 1 || sleeping == 0 -> searching-- }
  :: atomic { searching == 1 && sleeping > 0 -> searching-- };
     if
     :: hasTasks() && WITHOUT != CHAIN_WAKE -> announce()
     :: else
     fi
  fi
}

#define isAwake() (!asleep || signalled[me])
#define mustLook() (isAwake() && mailbox[me] == NONE)

/* By a searcher. It goes on from here with a task or, if `chore` is set, with that. */
inline search() {
  do
  :: take(true); break /* spinForTask. A poll that fails changes nothing. */
#if WATCHES
  :: keepWatch()
#endif
  :: rest();
rested:
     if
     :: atomic { isAwake() && mailbox[me] != NONE -> takeMail() }; goto running /* It was hired. */
     :: take(mustLook()); break
     :: mustLook() && !canTake() && chore -> break
     :: atomic { mustLook() && !canTake() && !chore -> getUp() }
     fi
  od;
  endSearch()
}

/* The end of search() for a worker that has retired. */
inline leave() {
  endSearch();
  if
  :: atomic { !mutex && phase != RUNNING -> wakeAll() }; makeWakeUps()
  :: phase == RUNNING
  fi
}

/* Between two tasks, once `ready`. A worker may begin to search although there is work, which
 * stands for a take() that failed some time before. */
inline takeOrBeginSearch(ready) {
  if
  :: take(ready); goto running
  :: atomic { ready -> searching++ }; goto looking
  fi
}
