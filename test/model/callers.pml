/* admission.cpp, life_cycle.cpp and a worker's start in staffing.cpp. Each inline is the Pool
 * function of its name. One that is given `task` leaves NONE there if it has placed it. */

#define mayStartWorker(limit) \
  (workers < limit && (state == RUNNING || (state == SHUTDOWN && !isDrained())))

/* Passes on `task` if `direct`. The mutex is free while the thread is made. */
inline startWorker(limit, direct) {
  if
  :: atomic { mayStartWorker(limit) && (!direct || state == RUNNING) -> workers++; unlock() };
     atomic {
       !mutex && started + exiting < THREADS -> started++; refreshFlags();
       do
       :: alive[other] -> other++
       :: else -> break
       od;
       if
       :: direct -> mailbox[other] = task; task = NONE
       :: else -> searching++
       fi;
       alive[other] = true; other = 0
     };
     lock()
  :: !(mayStartWorker(limit) && (!direct || state == RUNNING))
  fi
}

/* Sets `refused`. `latest` is the last state that lets the caller in. */
inline ensureWorker(latest, direct) {
  do
  :: state <= latest && started > 0 -> break
  :: state <= latest && started == 0 && workers > 0 ->
     unlock();
     !mutex && (started > 0 || workers == 0);
     lock()
  :: state == RUNNING && workers == 0 ->
     startWorker(MAXIMUM, direct);
     if
     :: direct -> break
     :: else
     fi
  :: else -> refused = true; break
  od
}

inline enqueue() {
  push();
  if
  :: sleeping > 0 && searching == 0 -> wakeOne()
  :: else
  fi
}

#define stayedForUs (state != RUNNING || (sleepsForHolds && WITHOUT != WAKE_ON_RELEASE))

inline release() {
  if
  :: atomic { holds > 1 -> holds-- }
  :: atomic { holds == 1 -> holds-- };
     if
     :: atomic { !mutex && stayedForUs -> sleepsForHolds = false }; wakeAll()
     :: !mutex && !stayedForUs
     fi
  fi
}

/* Returns without the mutex. */
inline enqueueUnlocked() {
  atomic { late = state != RUNNING; holds = holds + late; producers++; unlock() };
  enqueue();
  producers--;
  if
  :: late -> release()
  :: else
  fi
}

/* The wait on roomMade_ is taken on trust. */
inline handOff() {
  do
  :: sleeping > 0 || searching == 0 -> break
  :: else -> unlock(); sleeping > 0 || searching == 0; lock()
  od;
  if
  :: state == RUNNING && sleeping > 0 && !hasNext() ->
     atomic { idlePop(); searching--; unlock() }; /* IdleWorkers::hire */
     atomic { mailbox[other] = task; task = NONE; signalOther() };
     lock()
  :: else
  fi
}

/* `direct` is false for Admission::alreadyAccepted. */
inline place(direct) {
  lock();
  if
  :: direct -> startWorker(CORE, true)
  :: else
  fi;
  if
  :: GROWS_FIRST && task != NONE ->
     handOff();
     if
     :: task != NONE -> startWorker(MAXIMUM, true)
     :: else
     fi
  :: else
  fi;
  if
  :: !direct && task != NONE -> startWorker(CORE, false)
  :: else
  fi;
  if
  :: task != NONE -> ensureWorker((direct -> RUNNING : SHUTDOWN), direct)
  :: else
  fi;
  if
  :: task != NONE && !refused -> enqueueUnlocked()
  :: else -> unlock()
  fi
}

/* The first, relaxed read of open_ may be stale, so a pass may be taken whatever it holds. */
inline admit(direct) {
  if
  :: producers++;
     if
     :: open -> enqueue()
     :: else
     fi;
     producers--
  :: !open
  fi;
  if
  :: task != NONE -> place(direct)
  :: else
  fi
}

/* Sets `refused`. */
inline hold() {
  producers++;
  if
  :: open -> holds++; producers--
  :: else ->
     producers--;
     lock();
     startWorker(CORE, false);
     ensureWorker(RUNNING, false);
     atomic { holds = holds + !refused; unlock() }
  fi
}

inline advanceTo(target) {
  atomic { !mutex -> mutex = true; state = (state < target -> target : state) };
  atomic { refreshFlags(); unlock() };
  producers == 0 || WITHOUT == DRAIN; /* Gate::drain */
  atomic { !mutex -> sealed = true; tryTerminate() };
  wakeAll()
}

inline shutdownNow() {
  advanceTo(STOP);
  do
  :: atomic { hasNext() -> popIf(true); settle(task); task = NONE }
  :: else -> break
  od
}
