/* A model of how lib/pool parks and wakes its workers, against submission, retirement and shutdown.
 * This file has the threads, and the promises. ./run has the scenarios.
 *
 * Each step is sequentially consistent, as are the operations that the protocol rests on.
 * Left out: pausing, changes of limits, bounded queues, threads that fail to start, nested waits
 * and the Signals. */

/* ./run writes these into scenario.pml, with 0 for those that a scenario leaves out.
 *   CORE, MAXIMUM, CORE_TIMES_OUT, GROWS_FIRST  the pool's options
 *   THREADS      most worker threads at once, with those on their way out; a start waits for room
 *   PRESTARTED   workers that exist at the outset
 *   TASKS        tasks, each from a thread of its own
 *   TIMER        the first of those is promised with hold(), and admitted later
 *   STANDS_IN    once, an idle worker wakes of itself and fires that timer if it is there
 *   WATCHES      how many times an idle worker may keep watch, for any reason or none
 *   LONG_TASKS   a task may hold up its worker
 *   CANCELS      the timer is cancelled instead
 *   PURGE        a thread takes a task out of the queue
 *   MOVES        a thread moves the front task aside
 *   CLOSE        SHUTDOWN or STOP, to race with all that; else shutdown comes last
 *   WITHOUT      a safeguard to leave out, which must break a promise */
#define LAST_LOOK 1        /* lieDown(): the look for work before sleeping */
#define CHAIN_WAKE 2       /* endSearch(): waking the next worker */
#define LOOK_AT_GATE 3     /* tryRetire(): the look at the producers' gate */
#define DRAIN 4            /* advanceTo(): waiting out the producers' gate */
#define LOOK_AT_FINISH 5   /* lieDown(): the call of isFinished() */
#define WAKE_ON_RELEASE 6  /* Hold::release(): waking a worker that stayed for the holds */
#define HEAD_LOCK 7        /* SegmentedStore::pop(): reading the slot under the lock */
#define MEANWHILE 8        /* withWorker(): the hold that keeps a new worker */
#define LATE_START 9       /* place(): startForLateTask() */
#define WAKE_AFTER_MOVE 10 /* announceWhatWasMoved(): waking a worker for the task */
#define WAKE_TO_FINISH 11  /* announceWhatWasMoved(): waking one after shutdown, with no task */
#define WATCH_ENDS 12      /* lieDown(): the length of a lookout's nap */
#define CLEAR_WATCH 13     /* IdleWorkers::remove(): saying that the lookout has gone */

#include "scenario.pml"
#include "promise.pml"

#define NONE 0 /* Tasks are numbered from 1. */

bool stuck[THREADS];     /* In a long task. */
bool settled[TASKS + 1]; /* Run, refused, purged, or returned by shutdownNow(). */
byte unsettled = TASKS;
byte due;                /* The task of a timer that nobody has fired yet. */
byte alarms = STANDS_IN;

bool each_task_once = true;      /* No task is run twice, or both run and refused. */
bool no_lost_wake_up = true;     /* No task stays queued while a worker sleeps. */
bool no_stranded_task = true;    /* Each task is settled, with no help from a later call. */
bool one_start_is_enough = true; /* A caller that finds no worker need not start one twice. */
bool grows = true;               /* No task waits for a thread that it is entitled to. */
bool shrinks = true;             /* An idle pool with a spare worker has a keep-alive running. */
bool terminates = true;          /* After shutdown, every thread ends and every call returns. */

inline settle(t) {
  promise(each_task_once, !settled[t]);
  settled[t] = true;
  unsettled--
}

inline settleIfRefused() {
  if
  :: refused -> settle(task); task = NONE; refused = false
  :: else
  fi
}

#include "state.pml"
#include "workers.pml"
#include "callers.pml"

/* What the inlines of callers.pml need, besides `task`. */
#define CALLER_LOCALS bool refused, late, meanwhile; byte watch, index, toWake

/* DelayedTask::fire, by the timer thread or a worker, whichever is first. */
inline fire() {
  if
  :: atomic { due != NONE -> task = due; due = NONE }; admit(false); release()
  :: due == NONE
  fi
}

/* Starter::threadMain and Shift::work. A task may be long: then it lasts until nothing else in the
 * system can move. */
proctype worker(byte me) {
  bool asleep, chore, unheld;
  byte task;
  CALLER_LOCALS;
end_unborn:
  if
  :: atomic { alive[me] && mailbox[me] != NONE -> takeMail() }; goto running
  :: alive[me] && mailbox[me] == NONE
  fi;
looking:
  search();
#if STANDS_IN
  if
  :: chore -> chore = false; fire(); takeOrBeginSearch(true) /* Sideline::doChore */
  :: else
  fi;
#endif
running:
  if
  :: atomic { LONG_TASKS -> stuck[me] = true }; takeOrBeginSearch(!stuck[me])
  :: takeOrBeginSearch(true)
  fi;
retired:
  leave();
  /* Termination::workerExits. The process then stands for the next thread to be started. */
  atomic { !mutex -> exiting--; alive[me] = false };
  tryTerminate();
  goto end_unborn
}

proctype producer(byte task) {
  CALLER_LOCALS;
  admit(true)
}

#if TIMER
/* Schedules a task, and then plays the timer thread. */
proctype timer(byte task) {
  CALLER_LOCALS;
  takeHold();
  if
  :: atomic { !refused && CANCELS -> settle(task); task = NONE }; release()
  :: atomic { !refused && !CANCELS -> due = task; task = NONE }; fire()
  :: atomic { refused -> settleIfRefused() }
  fi
}
#endif

/* WorkSource::purge or evictOldest, of the task at the front. */
proctype purger() {
  byte index, toWake;
  if
  :: atomic { hasTasks() -> pop() }; announceWhatWasMoved()
  :: !hasTasks()
  fi
}

/* The same, of an entry further back, which the model leaves out. The front task is moved aside,
 * and if that runs the user's code, it arrives after the head's lock has been let go. */
proctype mover() {
  byte index, toWake;
  if
  :: atomic { hasTasks() -> moving = true }; moving = false; announceWhatWasMoved()
  :: !hasTasks()
  fi
}

proctype closer() {
  byte index, toWake;
#if CLOSE == STOP
  shutdownNow()
#else
  advanceTo(SHUTDOWN)
#endif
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
    onDuty = PRESTARTED; searching = PRESTARTED;
    processes = _nr_pr;
    publish(0);
    for (i : 1 .. TASKS) {
      if
#if TIMER
      :: i == 1 -> run timer(i)
#endif
      :: else -> run producer(i)
      fi
    }
    if
    :: PURGE -> run purger()
    :: else
    fi;
    if
    :: MOVES -> run mover()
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
       promise(grows, isDrained() || phase != RUNNING || onDuty >= BEFORE_QUEUEING);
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
    promise(shrinks, onDuty == 0 || !mayTimeOut() || i < THREADS);
    i = 0
  }
  if
  :: !CLOSE -> run closer()
  :: else
  fi;
  timeout;
  promise(terminates, phase == TERMINATED && crewSize() + exiting == 0 && _nr_pr == processes)
}
