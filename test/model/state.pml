/* The pool's data, and the steps on it that need no interleaving of their own. */

#define NONE 0 /* Tasks are numbered from 1. */

/* Pool::State. */
#define RUNNING 0
#define SHUTDOWN 1
#define STOP 2
#define TERMINATED 3

/* Pool. The list workers_ is only its length, and the lanes of producers_ are one count. */
bool mutex, open, sealed, sleepsForHolds;
byte state, workers, started, exiting, producers, holds;

#define lock() atomic { !mutex -> mutex = true }
#define unlock() mutex = false
#define refreshFlags() \
  open = (state == RUNNING && started >= (GROWS_FIRST -> MAXIMUM : (CORE > 0 -> CORE : 1)))
#define hasSpareWorker() (CORE_TIMES_OUT || started > CORE)
#define mayTimeOut() (hasSpareWorker() && (started > 1 || holds == 0))

/* Worker. Parker keeps an early unpark, so to sleep is to wait for `signalled`. */
bool alive[THREADS], signalled[THREADS];
bool timed[THREADS]; /* It sleeps with a keep-alive. */
byte mailbox[THREADS];

/* SegmentedStore. A slot below `tail` that holds NONE is claimed, but not yet filled. */
byte slot[TASKS + 1], head, tail;

#define hasNext() (slot[head] != NONE)
#define isDrained() (head == tail)

inline push() { /* SegmentedStore::push */
  atomic { index = tail; tail++ }
  atomic { slot[index] = task; task = NONE; index = 0 } /* Slot::fill */
}

/* SegmentedStore::pop, under the head's lock. */
inline popIf(allowed) {
  atomic {
    if
    :: allowed && hasNext() -> task = slot[head]; slot[head] = NONE; head++
    :: else
    fi
  }
}

/* IdleWorkers. Its two counts share a word, so one step may read or write both. */
byte searching, sleeping, stack[MAXIMUM];
bool linked[THREADS];

inline idlePush(w) { /* IdleWorkers::push */
  atomic { signalled[w] = false; linked[w] = true; stack[sleeping] = w; sleeping++; searching-- }
}

inline idleRemove(w) { /* IdleWorkers::remove */
  atomic {
    do
    :: stack[at] != w -> at++
    :: else -> break
    od;
    do
    :: at + 1 < sleeping -> stack[at] = stack[at + 1]; at++
    :: else -> break
    od;
    stack[at] = 0; at = 0; linked[w] = false; sleeping--; searching++
  }
}

inline idlePop() { /* IdleWorkers::pop, into `other` */
  atomic {
    sleeping--; searching++;
    other = stack[sleeping]; stack[sleeping] = 0; linked[other] = false
  }
}

inline signalOther() { /* Worker::signal */
  atomic { signalled[other] = true; other = 0 }
}
