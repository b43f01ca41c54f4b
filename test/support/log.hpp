#pragma once

#include <rota/core/task_info.hpp>

#include <cstddef>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace rota::test {

/// Where tasks note things for the test's own thread to check, since Boost.Test is not thread-safe.
template <class Entry>
class Log {
 public:
  void add(Entry entry) {
    const std::lock_guard lock(mutex_);
    entries_.push_back(std::move(entry));
  }

  [[nodiscard]] std::vector<Entry> entries() const {
    const std::lock_guard lock(mutex_);
    return entries_;
  }

  [[nodiscard]] std::size_t size() const { return entries().size(); }

 private:
  mutable std::mutex mutex_;  // Guards entries_.
  std::vector<Entry> entries_;
};

struct Report {
  std::exception_ptr error;
  TaskInfo task;
};

/// What an executor gave to `onError`.
class Reports : public Log<Report> {
 public:
  [[nodiscard]] auto handler() {
    return [this](std::exception_ptr error, const TaskInfo& task) {
      add({std::move(error), task});
    };
  }
};

template <class Exception>
[[nodiscard]] bool holds(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Exception&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace rota::test
