#pragma once

#include <boost/intrusive/list.hpp>

#include <atomic>
#include <cstdint>
#include <memory>

#include "core/assert.hpp"
#include "pool/worker.hpp"

namespace rota::detail {

class Decision;

/// The workers that have no task. Each is *searching*, so it will look for work again unasked, or
/// *sleeping* on a stack, so the most recently idle wakes first.
///
/// No wake-up is lost, because while there is work and a worker sleeps, someone is searching or
/// about to wake a sleeper:
///
///  - A producer makes work, then wakes a sleeper if nobody searches.
///  - A searcher that gives up becomes a sleeper, then takes a last look. Either it sees the work,
///    or the producer sees it asleep.
///  - A searcher that leaves for any other reason stops counting, then does as a producer does if
///    there is more. So a burst wakes the workers one after another.
///
/// One sleeper may be a `Lookout`, whose sleep ends of itself. It stands in for a searcher while
/// any worker is awake, and needs no last look, since it becomes a searcher when its watch is over.
///
/// Each step is sequentially consistent. test/model checks the argument. A member that takes a
/// `Decision` needs the pool's mutex, which that proves.
class IdleWorkers {
 public:
  struct Count {
    std::uint64_t bits;
    [[nodiscard]] bool anySearching() const noexcept { return bits % sleeper != 0; }
    [[nodiscard]] bool anySleeping() const noexcept { return bits >= sleeper; }
    [[nodiscard]] std::size_t total() const noexcept { return bits % sleeper + bits / sleeper; }
    [[nodiscard]] bool any() const noexcept { return bits != 0; }
  };

  explicit IdleWorkers(unsigned mostSpinners) noexcept : mostSpinners_(mostSpinners) {}

  [[nodiscard]] Count count() const noexcept { return {count_.load()}; }

  /// Whether a task calls for a sleeper to be woken.
  [[nodiscard]] bool needWaking() const noexcept {
    const Count idle = count();
    return idle.anySleeping() && !idle.anySearching() && idle.total() >= watchedCrew_.load();
  }
  [[nodiscard]] bool haveLookout() const noexcept { return watchedCrew_.load() != 0; }

  void beginSearch() noexcept { count_.fetch_add(searcher); }
  /// Returns who is left.
  Count endSearch() noexcept {
    const Count before{count_.fetch_sub(searcher)};
    ROTA_ASSERT(before.anySearching());
    return {before.bits - searcher};
  }

  /// Calls `spin`, and returns its answer, unless enough searchers are spinning already.
  template <class Spin>
  bool asSpinner(const Spin& spin) noexcept {
    const bool found = spinners_.fetch_add(1, std::memory_order_relaxed) < mostSpinners_ && spin();
    spinners_.fetch_sub(1, std::memory_order_relaxed);
    return found;
  }

  [[nodiscard]] std::size_t sleeping(const Decision& /*locked*/) const noexcept {
    return stack_.size();
  }

  /// Turns a searcher into a sleeper.
  void push(const Decision& /*locked*/, Worker& worker) noexcept {
    ROTA_ASSERT(!worker.is_linked() && !worker.mailbox && count().anySearching());
    worker.signalled.store(false, std::memory_order_relaxed);
    stack_.push_back(worker);
    count_.fetch_add(sleeper - searcher);
  }

  /// The same for a lookout, over a `crew` of that size. It is the last to be woken.
  void pushLookout(const Decision& locked, Worker& worker, std::size_t crew) noexcept {
    ROTA_ASSERT(!haveLookout() && stack_.size() + 1 < crew);
    push(locked, worker);
    stack_.splice(stack_.begin(), stack_, stack_.iterator_to(worker));
    watchedCrew_.store(crew);
  }

  /// Turns a sleeper into a searcher. False if a waker already has, and will signal it.
  bool remove(const Decision& /*locked*/, Worker& worker) noexcept {
    if (!worker.is_linked()) {
      return false;
    }
    if (haveLookout() && &worker == &stack_.front()) {
      watchedCrew_.store(0);
    }
    stack_.erase(stack_.iterator_to(worker));
    count_.fetch_sub(sleeper - searcher);
    return true;
  }

  /// Turns the newest sleeper, if any, into a searcher. The caller must signal it.
  [[nodiscard]] std::shared_ptr<Worker> pop(const Decision& locked) noexcept {
    if (stack_.empty()) {
      return nullptr;
    }
    Worker& worker = stack_.back();
    remove(locked, worker);
    return worker.weak_from_this().lock();
  }

  /// Takes the newest sleeper out of the idle workers. It is never a searcher, so no producer can
  /// have relied on it. The caller must give it a task and signal it.
  [[nodiscard]] std::shared_ptr<Worker> hire(const Decision& /*locked*/) noexcept {
    ROTA_ASSERT(!stack_.empty() && !haveLookout());
    Worker& worker = stack_.back();
    stack_.pop_back();
    count_.fetch_sub(sleeper);
    worker.busy.store(true, std::memory_order_relaxed);
    return worker.weak_from_this().lock();
  }

 private:
  static constexpr std::uint64_t searcher = 1;
  static constexpr std::uint64_t sleeper = std::uint64_t{1} << 32;

  // Both counts in one word, so that a worker is never seen as neither.
  alignas(cacheLine) std::atomic<std::uint64_t> count_{0};
  // Zero with no lookout, which clears it before it looks: either it sees a task, or the producer
  // sees it gone.
  std::atomic<std::size_t> watchedCrew_{0};
  alignas(cacheLine) boost::intrusive::list<Worker> stack_;
  const unsigned mostSpinners_;
  std::atomic<unsigned> spinners_{0};  // Only a limit on wasted CPU, so it orders nothing.
};

}  // namespace rota::detail
