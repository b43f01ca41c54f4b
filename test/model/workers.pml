/* waking.cpp, and a worker's end in staffing.cpp. Each inline is the Pool function of its name.
 * An inline returns nothing, so answers are left in the process's locals, such as `yes`. */

inline wakeOne() {
  if
  :: atomic { !mutex && searching == 0 && sleeping > 0 -> idlePop() }; signalOther()
  :: !mutex && (searching > 0 || sleeping == 0)
  fi
}

inline wakeAll() {
  lock();
  do
  :: atomic { sleeping > 0 -> idlePop(); signalOther() }
  :: atomic { sleeping == 0 -> unlock() }; break
  od
}

/* life_cycle.cpp. The terminated hook takes no time. */
inline tryTerminate() {
  if
  :: sealed && workers == 0 && exiting == 0 -> state = TERMINATED
  :: else
  fi
}

/* One step, because shutdownNow() waits out consumers_ before it touches the queue. */
inline take() {
#if WITHOUT == HEAD_LOCK
  task = slot[head];
#endif
  popIf(state < STOP)
}

/* A poll that fails changes nothing, so one poll or none stands for any number. */
inline spinForTask() {
  if
  :: atomic { state < STOP && hasNext() -> take() }
  :: true
  fi
}

/* Sets `yes`. */
inline isFinished() {
  yes = sealed && holds == 0;
  yes = state >= STOP || (yes && isDrained())
}

/* Sets `retired`. */
inline tryRetire() {
  isFinished();
  if
  :: atomic { yes -> yes = false; started--; refreshFlags(); retired = true }
  :: atomic { !yes && timedOut && mayTimeOut() -> started--; refreshFlags() };
     retired = open || producers == 0 || WITHOUT == LOOK_AT_GATE;
     retired = retired && (open || started > 0 || holds == 0);
     atomic {
       retired = retired && (open || isDrained());
       if
       :: !retired -> started++; refreshFlags()
       :: else
       fi
     }
  :: !yes && !(timedOut && mayTimeOut())
  fi
}

/* Sets `retired` or `chore`. */
inline rest() {
  lock();
  do
  :: tryRetire();
     if
     :: atomic { retired -> workers--; exiting++; unlock() }; break
     :: atomic { !retired && timedOut -> unlock() }; break
     :: !retired && !timedOut
     fi;
     idlePush(me);
     yes = hasNext() && WITHOUT != LAST_LOOK;
     if
     :: !yes && WITHOUT != LOOK_AT_FINISH -> isFinished()
     :: else
     fi;
     if
     :: atomic { yes -> yes = false; idleRemove(me); unlock() }; break
     :: atomic {
          !yes -> timed[me] = mayTimeOut();
          sleepsForHolds = sleepsForHolds || (!timed[me] && hasSpareWorker());
          unlock()
        }
     fi;

     /* Pool::sleep. A keep-alive need never run out, so it cannot hide a lost wake-up. */
     if
     :: atomic { timed[me] -> timed[me] = false; timedOut = true }
     :: atomic { !timed[me] && alarms > 0 -> alarms--; chore = true } /* Pool::awaitChore */
     :: true -> signalled[me]; break
     fi;
progress_of_time: /* Any endless run that does not pass here is a livelock. */
     lock();
     if
     :: atomic { linked[me] && !chore -> idleRemove(me) }
     :: atomic { linked[me] && chore -> idleRemove(me); unlock() }; break
     :: atomic { !linked[me] -> chore = false; unlock() }; signalled[me]; break
     fi
  od;
  atomic { timedOut = false; timed[me] = false; signalled[me] = false }
}

inline endSearch() {
  atomic { searching--; yes = searching == 0 && sleeping > 0 }
  if
  :: yes && hasNext() && WITHOUT != CHAIN_WAKE -> yes = false; wakeOne()
  :: else -> yes = false
  fi
}

/* Sets `task`, `chore` or `retired`. */
inline search() {
  if
  :: atomic { busy -> searching++; busy = false }
  :: !busy
  fi;
  do
  :: task == NONE && !retired && !chore ->
     spinForTask();
     if
     :: task == NONE ->
        rest();
        atomic {
          task = mailbox[me]; mailbox[me] = NONE;
          busy = task != NONE; /* It was hired, which ended its search. */
          popIf(task == NONE && !retired && state < STOP); /* Pool::take */
          chore = chore && task == NONE
        }
     :: else
     fi
  :: else -> break
  od;
  if
  :: !busy -> endSearch()
  :: else
  fi;
  if
  :: retired && state != RUNNING -> wakeAll()
  :: else
  fi
}
