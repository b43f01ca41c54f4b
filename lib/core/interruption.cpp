// The one file that names the insides of Boost's threads.

#include "core/interruption.hpp"

#include <rota/core/detail/boost_config.hpp>

#include <boost/thread/thread_only.hpp>

namespace rota::detail {

constinit thread_local bool* NoInterruption::knownSwitch = nullptr;

bool& NoInterruption::findSwitch() noexcept {
  // A thread that Boost does not know cannot be interrupted, and gets one that controls nothing.
  static constinit thread_local bool unconnected = false;
  boost::detail::thread_data_base* const thread = boost::detail::get_current_thread_data();
  return thread != nullptr ? thread->interrupt_enabled : unconnected;
}

bool takeInterrupt() noexcept {
  boost::detail::thread_data_base& thread = *boost::detail::get_current_thread_data();
  const boost::lock_guard lock(thread.data_mutex);
  return std::exchange(thread.interrupt_requested, false);
}

}  // namespace rota::detail
