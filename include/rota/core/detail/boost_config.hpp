#pragma once

// Boost.Thread's shared state changes layout with these macros, and a mismatch between two files
// gives garbage from get() with no diagnostic. Every header that uses Boost.Thread comes here
// first.

#include <boost/smart_ptr/detail/sp_counted_base.hpp>
#include <boost/thread/detail/config.hpp>

// Version 4 with executors turned on has all that rota uses of version 5.
#if BOOST_THREAD_VERSION < 4 || \
    (BOOST_THREAD_VERSION == 4 && !defined(BOOST_THREAD_PROVIDES_EXECUTORS))
#error "rota needs BOOST_THREAD_VERSION=5 in every file: link rota::rota, or define it globally"
#elif !defined(BOOST_THREAD_PROVIDES_FUTURE) ||                                                   \
    !defined(BOOST_THREAD_PROVIDES_FUTURE_CONTINUATION) ||                                        \
    !defined(BOOST_THREAD_PROVIDES_FUTURE_INVALID_AFTER_GET) ||                                   \
    !defined(BOOST_THREAD_PROVIDES_EXECUTORS) || !defined(BOOST_THREAD_PROVIDES_INTERRUPTIONS) || \
    !defined(BOOST_THREAD_USES_CHRONO)
#error "rota needs the defaults of BOOST_THREAD_VERSION=5: remove the BOOST_THREAD_DONT_* macros"
#endif

// A future's reference count is shared with the compiled rota and Boost.Thread, which change it
// atomically. The test is for the counter that Boost chose, as newer ones ignore some of the
// macros.
#if defined(BOOST_SMART_PTR_DETAIL_SP_COUNTED_BASE_PT_HPP_INCLUDED)
#error "rota needs boost::shared_ptr's atomic counts: remove BOOST_SP_USE_PTHREADS"
#elif defined(BOOST_SMART_PTR_DETAIL_SP_COUNTED_BASE_SPIN_HPP_INCLUDED)
#error "rota needs boost::shared_ptr's atomic counts: remove BOOST_SP_USE_SPINLOCK"
#elif defined(BOOST_SMART_PTR_DETAIL_SP_COUNTED_BASE_NT_HPP_INCLUDED)
#error "rota needs boost::shared_ptr's atomic counts: remove BOOST_SP_DISABLE_THREADS"
#endif
