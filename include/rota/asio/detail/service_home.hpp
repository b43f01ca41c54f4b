#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <memory>
#include <new>
#include <utility>  // Before Asio, which forgets it in Boost 1.74.

#include <boost/asio/execution_context.hpp>

namespace rota::detail {

/// Holds the context of the strands and I/O objects that are made on an `AsioExecutor`. It is never
/// destroyed, since those may outlive any pool. The first I/O object has Asio start a thread there.
///
/// The class is hidden so that each shared object has its own: the services run that object's code,
/// which may come from another Boost than its neighbour's.
class __attribute__((visibility("hidden"))) ServiceHome {
 public:
  /// The child of a `fork()` gets a fresh one. The parent's has no thread there, and shares its
  /// descriptors with the parent, whose timers would be overwritten.
  static boost::asio::execution_context& context() {
    ServiceHome* home = current.load();
    if (home == nullptr) {
      prepareProcess();
    }
    while (home == nullptr || home->inherited_) {
      auto fresh = std::make_unique<ServiceHome>();
      fresh->parents_ = home;
      if (current.compare_exchange_strong(home, fresh.get())) {
        home = fresh.release();
      }
    }
    return home->context_;
  }

 private:
  /// Threads that race may each call this, which does no harm.
  static void prepareProcess() {
    if (pthread_atfork(nullptr, nullptr, markInherited) != 0) {
      throw std::bad_alloc();
    }
#if defined(__PIC__) && !defined(__PIE__)
    // Asio's thread never ends, so the code that it runs must outlast dlclose().
    if (Dl_info self{}; dladdr(static_cast<const void*>(&current), &self) != 0) {
      dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
#endif
  }

  static void markInherited() noexcept {
    if (ServiceHome* home = current.load()) {
      home->inherited_ = true;
    }
  }

  // Publishes a whole home. It is no lock and no guarded static, as a child could find those held.
  static constinit inline std::atomic<ServiceHome*> current{nullptr};

  boost::asio::execution_context context_;
  ServiceHome* parents_ = nullptr;  // Keeps it reachable, for leak checkers.
  bool inherited_ = false;          // Written only in a child that has one thread.
};

}  // namespace rota::detail
