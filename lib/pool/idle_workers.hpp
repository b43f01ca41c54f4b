#pragma once

#include <boost/intrusive/list.hpp>

#include <atomic>
#include <cstdint>
#include <memory>

#include "pool/worker.hpp"

namespace rota::detail {

/// The workers that have no task. Each is *searching*, so it will look at the queue again unasked,
/// or *sleeping* on a stack, so the most recently idle wakes first.
///
/// No wake-up is lost, because while the queue has a task and a worker sleeps, someone is searching
/// or about to wake a sleeper:
///
///  - A producer pushes, then wakes a sleeper if nobody searches.
///  - A searcher that gives up becomes a sleeper, then takes a last look at the queue. Either it
///    sees the task, or the producer sees it asleep.
///  - A searcher that leaves for any other reason stops counting, then does as a producer does if
///    the queue has more. So a burst wakes the workers one after another.
///
/// Each step is sequentially consistent. test/model checks the argument.
class IdleWorkers {
 public:
  struct Count {
    std::uint64_t bits;
    [[nodiscard]] bool anySearching() const noexcept { return bits % sleeper != 0; }
    [[nodiscard]] bool anySleeping() const noexcept { return bits >= sleeper; }
    [[nodiscard]] bool any() const noexcept { return bits != 0; }
  };

  [[nodiscard]] Count count() const noexcept { return {count_.load()}; }

  void beginSearch() noexcept { count_.fetch_add(searcher); }
  /// Returns who is left.
  Count endSearch() noexcept { return {count_.fetch_sub(searcher) - searcher}; }

  // The rest needs the pool's mutex.

  [[nodiscard]] std::size_t sleeping() const noexcept { return stack_.size(); }

  /// Turns a searcher into a sleeper.
  void push(Worker& worker) noexcept {
    worker.signalled.store(false, std::memory_order_relaxed);
    stack_.push_back(worker);
    count_.fetch_add(sleeper - searcher);
  }

  /// Turns a sleeper into a searcher. False if a waker already has, and will signal it.
  bool remove(Worker& worker) noexcept {
    if (!worker.is_linked()) {
      return false;
    }
    stack_.erase(stack_.iterator_to(worker));
    count_.fetch_sub(sleeper - searcher);
    return true;
  }

  /// Turns the newest sleeper, if any, into a searcher. The caller must signal it.
  [[nodiscard]] std::shared_ptr<Worker> pop() noexcept {
    if (stack_.empty()) {
      return nullptr;
    }
    Worker& worker = stack_.back();
    remove(worker);
    return worker.weak_from_this().lock();
  }

  /// Takes the newest sleeper, which must exist, out of the idle workers. It is never a searcher,
  /// so no producer can have relied on it. The caller must give it a task and signal it.
  [[nodiscard]] std::shared_ptr<Worker> hire() noexcept {
    Worker& worker = stack_.back();
    stack_.pop_back();
    count_.fetch_sub(sleeper);
    return worker.weak_from_this().lock();
  }

 private:
  static constexpr std::uint64_t searcher = 1;
  static constexpr std::uint64_t sleeper = std::uint64_t{1} << 32;

  // Both counts in one word, so that a worker is never seen as neither.
  alignas(cacheLine) std::atomic<std::uint64_t> count_{0};
  alignas(cacheLine) boost::intrusive::list<Worker> stack_;
};

}  // namespace rota::detail
