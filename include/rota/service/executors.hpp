#pragma once

#include <rota/core/size.hpp>
#include <rota/pool/thread_factory.hpp>
#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/service/thread_pool_executor.hpp>

/// The usual executors, by Java's names. An empty `factory` means the stock one.
namespace rota::Executors {  // NOLINT(readability-identifier-naming)

/// That many threads, on an unbounded queue.
[[nodiscard]] ThreadPoolExecutor newFixedThreadPool(Size threads, ThreadFactory factory = {});

/// A thread for each task that finds none idle; each leaves after a minute without work.
[[nodiscard]] ThreadPoolExecutor newCachedThreadPool(ThreadFactory factory = {});

[[nodiscard]] SingleThreadExecutor newSingleThreadExecutor(ThreadFactory factory = {});

[[nodiscard]] ScheduledThreadPoolExecutor newScheduledThreadPool(Size corePoolSize,
                                                                 ThreadFactory factory = {});

}  // namespace rota::Executors
