/* The pool's data, and the steps on it that need no interleaving of their own. */

/* Phase. */
#define RUNNING 0
#define SHUTDOWN 1
#define STOP 2
#define TIDYING 3
#define TERMINATED 4

/* RunState. The lanes of the producers' gate are one count. */
bool open, diverted, sealed, stayedForHolds;
byte phase, producers, holds;

/* Crew. In place of changes(), a bit for each task whose place() has seen no change so far. */
byte starting, onDuty, exiting, unchangedFor;

#if GROWS_FIRST
#define BEFORE_QUEUEING MAXIMUM
#else
#define BEFORE_QUEUEING CORE
#endif
#define crewSize() (starting + onDuty)
#define noteChange() unchangedFor = 0

/* Worker. Parker keeps an early unpark, so to sleep is to wait for `signalled`. */
bool alive[THREADS], signalled[THREADS];
bool timed[THREADS];      /* It sleeps with a keep-alive. */
byte mailbox[THREADS];
byte nextToWake[THREADS]; /* One more than the worker's index, or 0; so is a `toWake`. */

/* SegmentedStore. A slot below `tail` that holds NONE is claimed, but not yet filled. */
byte slot[TASKS + 1], head, tail;
bool moving; /* The front task is on its way to movedAside_, where an empty one keeps its place. */

#define hasTasks() (slot[head] != NONE && !moving)
#define isDrained() (head == tail)

inline push() {
  atomic { index = tail; tail++ }
  atomic { slot[index] = task; task = NONE; index = 0 } /* Slot::fill */
}

inline pop() { /* Under the head's lock. Whoever has the task will run it or hand it back. */
  settle(slot[head]); slot[head] = NONE; head++
}

/* IdleWorkers. Its two counts share a word, so one step may read or write both. */
byte searching, sleeping, stack[MAXIMUM];
bool linked[THREADS];
bool watched; /* The worker at the bottom of the stack is a lookout. */
byte watchesLeft = WATCHES;

#define leaveStackAt(place) watched = watched && (place != 0 || WITHOUT == CLEAR_WATCH)

inline idlePush() {
  signalled[me] = false; linked[me] = true; stack[sleeping] = me; sleeping++; searching--
}

inline idlePushAtBottom() {
  d_step {
    idlePush();
    index = sleeping - 1;
    do
    :: index > 0 -> stack[index] = stack[index - 1]; index--
    :: else -> break
    od;
    stack[0] = me
  }
}

inline idleRemove() {
  d_step {
    do
    :: stack[index] != me -> index++
    :: else -> break
    od;
    leaveStackAt(index);
    do
    :: index + 1 < sleeping -> stack[index] = stack[index + 1]; index++
    :: else -> break
    od;
    stack[index] = 0; index = 0; linked[me] = false; sleeping--; searching++
  }
}

inline idleHire() { /* Into `toWake`. */
  sleeping--; toWake = stack[sleeping] + 1; linked[toWake - 1] = false; stack[sleeping] = 0;
  leaveStackAt(sleeping)
}

/* Decision. Taking the mutex is one step with what follows, and letting go with what went before.
 * So a Decision that touches the lock-free state at most once is `atomic { !mutex -> ... }`, and
 * only the others set `mutex`. */
bool mutex;

#define lock() mutex = true
#define unlock() mutex = false

inline publish(leaving) {
  open = phase == RUNNING && onDuty > leaving && onDuty - leaving >= BEFORE_QUEUEING;
  diverted = phase >= STOP
}

inline wakeNewest() {
  nextToWake[stack[sleeping - 1]] = toWake; idleHire(); searching++
}

/* One step: from the first pop on someone is searching, and no reader without the mutex acts on
 * more than that. */
inline wakeAll() {
  do
  :: sleeping > 0 -> wakeNewest()
  :: else -> break
  od;
  skip
}

inline signalNext() {
  index = toWake - 1; toWake = nextToWake[index]; nextToWake[index] = 0;
  signalled[index] = true; index = 0
}

/* ~Decision, once it has let go. */
inline makeWakeUps() {
  do
  :: atomic { toWake != 0 && nextToWake[toWake - 1] != 0 -> signalNext() }
  :: atomic { toWake != 0 && nextToWake[toWake - 1] == 0 -> signalNext() }; break
  :: toWake == 0 -> break
  od
}

/* WorkSource::announce and Decision::wakeOne. If the first of their two looks says yes, only the
 * second counts. A producer may rely on any lookout here, even if no worker is awake. */
inline announce() {
  if
  :: atomic { !mutex && sleeping > 0 && searching == 0 -> wakeNewest() }; atomic { signalNext() }
  :: sleeping == 0 || searching > 0 || watched
  fi
}

/* Termination::tryTerminate. */
#define mayTerminate() (sealed && phase < TIDYING && crewSize() + exiting == 0)

inline tryTerminate() {
  if
  :: atomic { !mutex && mayTerminate() -> phase = TIDYING }; atomic { !mutex -> phase = TERMINATED }
  :: !mutex && !mayTerminate()
  fi
}
