#pragma once

// This folder holds all that is particular to an operating system, a processor or a compiler. Each
// header has one interface and two bodies: one for Linux, and a portable one that needs only C++
// and POSIX threads. ROTA_PORTABLE chooses the second on Linux too, so that the tests can run it.

#if defined(__linux__) && !defined(ROTA_PORTABLE)
#define ROTA_LINUX 1
#else
#define ROTA_LINUX 0
#endif

#if defined(__SANITIZE_ADDRESS__)
#define ROTA_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define ROTA_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define ROTA_ADDRESS_SANITIZER 0
#endif

/// Marks a function to run when the library is unloaded or the process exits, after the destructors
/// of the statics that may still use the library.
#define ROTA_AT_UNLOAD [[gnu::destructor(101)]]

// What Clang's -Wthread-safety checks.
#ifdef __clang__
#define ROTA_LOCKING(rule) __attribute__((rule))
#else
#define ROTA_LOCKING(rule)
#endif
#define ROTA_GUARDED_BY(mutex) ROTA_LOCKING(guarded_by(mutex))
#define ROTA_REQUIRES(mutex) ROTA_LOCKING(requires_capability(mutex))
#define ROTA_EXCLUDES(mutex) ROTA_LOCKING(locks_excluded(mutex))
