#pragma once

// Boost.Thread's shared state changes layout with these macros, and a mismatch between two files
// gives garbage from get() with no diagnostic. Every header that uses Boost.Thread comes here
// first.

#include <boost/thread/detail/config.hpp>

#if BOOST_THREAD_VERSION < 4
#error "rota needs BOOST_THREAD_VERSION=5 in every file: link rota::rota, or define it globally"
#elif !defined(BOOST_THREAD_PROVIDES_FUTURE) ||                 \
    !defined(BOOST_THREAD_PROVIDES_FUTURE_CONTINUATION) ||      \
    !defined(BOOST_THREAD_PROVIDES_FUTURE_INVALID_AFTER_GET) || \
    !defined(BOOST_THREAD_PROVIDES_INTERRUPTIONS) || !defined(BOOST_THREAD_USES_CHRONO)
#error "rota needs the defaults of BOOST_THREAD_VERSION=5: remove the BOOST_THREAD_DONT_* macros"
#endif
