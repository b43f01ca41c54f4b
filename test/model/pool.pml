/* A model of how lib/pool parks and wakes its workers, against submission, retirement and shutdown.
 * This file has the threads, and the promises. ./run has the scenarios.
 *
 * Each step is sequentially consistent, as are the operations that the protocol rests on.
 * Left out: pausing, changes of limits, bounded queues, threads that fail to start, nested waits
 * and the WaitLists. */

/* ./run writes these into scenario.pml, with 0 for those that a scenario leaves out.
 *   CORE, MAXIMUM, CORE_TIMES_OUT, GROWS_FIRST  the pool's options
 *   THREADS      most worker threads at once, with those on their way out; a start waits for room
 *   PRESTARTED   workers that exist at the outset
 *   TASKS        tasks, each from a thread of its own
 *   TIMER        the first of those is promised with hold(), and admitted later
 *   STANDS_IN    once, an idle worker wakes of itself and fires that timer if it is there
 *   LONG_TASKS   a task may hold up its worker
 *   CANCELS      the timer is cancelled instead
 *   PURGE        a thread takes a task out of the queue
 *   CLOSE        SHUTDOWN or STOP, to race with all that; else shutdown comes last
 *   WITHOUT      a safeguard to leave out, which must break a promise */
#define LAST_LOOK 1       /* rest(): the look at the queue before sleeping */
#define CHAIN_WAKE 2      /* endSearch(): waking the next worker */
#define LOOK_AT_GATE 3    /* tryRetire(): the look at producers_ */
#define DRAIN 4           /* advanceTo(): waiting out producers_ */
#define LOOK_AT_FINISH 5  /* rest(): the second call of isFinished() */
#define WAKE_ON_RELEASE 6 /* release(): waking a worker that stayed for the holds */
#define HEAD_LOCK 7       /* SegmentedStore::pop(): reading the slot under the lock */

#include "scenario.pml"
#include "state.pml"

bool stuck[THREADS];     /* In a long task. */
bool settled[TASKS + 1]; /* Run, refused, purged, or returned by shutdownNow(). */
byte unsettled = TASKS;
byte due;                /* The task of a timer that nobody has fired yet. */
byte alarms = STANDS_IN;

/* A promise is a variable, so that SPIN names the one that is broken. */
bool each_task_once = true;   /* No task is run twice, or both run and refused. */
bool no_lost_wake_up = true;  /* No task stays queued while a worker sleeps. */
bool no_stranded_task = true; /* Each task is settled, with no help from a later call. */
bool shrinks = true;          /* An idle pool with a worker to spare has a keep-alive running. */
bool terminates = true;       /* After shutdown, every thread ends and every call returns. */

inline promise(name, kept) {
  if
  :: kept
  :: else -> name = false; assert(name)
  fi
}

inline settle(t) {
  promise(each_task_once, !settled[t]);
  settled[t] = true;
  unsettled--
}

inline settleIfRefused() {
  atomic {
    if
    :: refused -> settle(task)
    :: else
    fi;
    task = NONE; refused = false; late = false
  }
}

#include "workers.pml"
#include "callers.pml"

/* TimerThread::fire and DelayedTask::fire, by whoever is first. Once it has its hold, only
 * shutdownNow() may keep a timer's task out. */
inline fire() {
  if
  :: atomic { due != NONE -> task = due; due = NONE };
     admit(false);
     promise(no_stranded_task, !refused || state >= STOP);
     release();
     settleIfRefused()
  :: due == NONE
  fi
}

/* Pool::work. A task may be long: then it lasts until nothing else in the system can move. */
proctype worker(byte me) {
  bool busy, retired, timedOut, chore, yes, refused, late;
  byte task, other, at, index;
end_unborn:
  atomic { alive[me] -> task = mailbox[me]; mailbox[me] = NONE }
  do
  :: atomic { task != NONE -> settle(task); task = NONE; busy = true };
     if
     :: atomic { LONG_TASKS -> stuck[me] = true }; !stuck[me]
     :: true
     fi;
     take()
#if STANDS_IN
  :: atomic { chore -> chore = false; busy = true }; fire(); take() /* Pool::doChore */
#endif
  :: task == NONE && !retired && !chore -> search()
  :: retired -> break
  od;
  /* Pool::finishExit. The process then stands for the next thread to be started. */
  atomic { !mutex -> exiting--; tryTerminate(); retired = false; alive[me] = false }
  goto end_unborn
}

proctype producer(byte task) {
  bool refused, late;
  byte index, other;
  admit(true);
  settleIfRefused()
}

/* Schedules a task, and then plays the timer thread. */
proctype timer(byte task) {
  bool refused, late;
  byte index, other;
  hold();
  if
  :: atomic { !refused && CANCELS -> settle(task); task = NONE }; release()
  :: atomic { !refused && !CANCELS -> due = task; task = NONE }; fire()
  :: refused -> settleIfRefused()
  fi
}

/* Backlog::purge, of a cancelled task at the head. It takes no lock of the pool's. */
proctype purger() {
  byte task;
  atomic {
    popIf(true);
    if
    :: task != NONE -> settle(task); task = NONE
    :: else
    fi
  }
}

proctype closer() {
  byte task, other;
  if
  :: CLOSE == STOP -> shutdownNow()
  :: else -> advanceTo(SHUTDOWN)
  fi
}

/* Leaves in `i` the first thread that meets the condition, or THREADS. */
inline findFirst(condition) {
  i = 0;
  do
  :: i < THREADS && !(condition) -> i++
  :: else -> break
  od
}

/* `timeout` is true when no other process can move: whatever is left undone then stays undone. */
init {
  byte i, processes;
  atomic {
    for (i : 0 .. THREADS - 1) {
      alive[i] = i < PRESTARTED;
      run worker(i)
    }
    workers = PRESTARTED; started = PRESTARTED; searching = PRESTARTED;
    processes = _nr_pr;
    refreshFlags();
    for (i : 1 .. TASKS) {
      if
      :: TIMER && i == 1 -> run timer(i)
      :: else -> run producer(i)
      fi
    }
    if
    :: PURGE -> run purger()
    :: else
    fi;
    if
    :: CLOSE -> run closer()
    :: else
    fi
  }
  do
  :: atomic {
       timeout ->
       promise(no_lost_wake_up, isDrained() || sleeping == 0);
       findFirst(stuck[i]);
       if
       :: i < THREADS -> stuck[i] = false; i = 0
       :: else -> break
       fi
     }
  od;
  atomic {
    promise(no_stranded_task, unsettled == 0);
    findFirst(timed[i]);
    promise(shrinks, started == 0 || !mayTimeOut() || i < THREADS);
    i = 0
  }
  if
  :: !CLOSE -> run closer()
  :: else
  fi;
  timeout;
  promise(terminates, state == TERMINATED && started + exiting == 0 && _nr_pr == processes)
}
