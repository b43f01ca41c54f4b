#pragma once

#include <rota/core/detail/stop_state.hpp>

#include <boost/intrusive/list.hpp>

#include <atomic>
#include <exception>
#include <memory>
#include <stop_token>

#include "core/environment.hpp"
#include "core/mutex.hpp"
#include "core/parker.hpp"
#include "fork/strand.hpp"
#include "pool/fork_board.hpp"
#include "pool/recruiter.hpp"

namespace rota::detail {

/// What every strand of a tree takes from the task that began it. Never changes.
struct ForkOrigin {
  const Environment& environment;
  Callers callers;
  StopState& taskStop;
  const std::stop_token& poolStop;
  const Recruiter* recruiter;  ///< Null if it runs alone.
  bool interruptible;

  [[nodiscard]] bool isStopped() const noexcept {
    return taskStop.isRequested() || poolStop.stop_requested();
  }
};

/// An outermost call and all the forks beneath it. Whatever passes between its strands goes through
/// here, under one lock: thefts, joins and stops. A fork that meets none of these never comes here.
/// Thread-safe. Lives on the stack of that call.
class ForkTree final : public ForkSource, public StopFollower {
 public:
  /// A strand that sleeps until its stolen fork is done, or there is a fork beneath that to steal.
  /// Its last look comes after this is made. Then either it sees a fork, or that fork's owner wakes
  /// it.
  class Sleeper : public boost::intrusive::list_base_hook<> {
   public:
    Sleeper(ForkTree& tree, const ForkState& awaited, Parker& parker) noexcept;
    Sleeper(const Sleeper&) = delete;
    Sleeper& operator=(const Sleeper&) = delete;
    ~Sleeper();

   private:
    friend ForkTree;

    ForkTree& tree_;
    const ForkState& awaited_;
    Parker& parker_;
  };

  /// What became of a fork that its owner has left.
  struct Ending {
    bool hasRun = false;
    std::exception_ptr error;
  };

  /// Opens the root's strand on the calling thread. Throws what `decorate` throws.
  explicit ForkTree(const ForkOrigin& origin);
  ForkTree(const ForkTree&) = delete;
  ForkTree& operator=(const ForkTree&) = delete;
  ~ForkTree();

  [[nodiscard]] const ForkOrigin& origin() const noexcept { return origin_; }
  [[nodiscard]] Strand& root() noexcept { return root_; }

  // For the pool's idle workers.

  [[nodiscard]] StolenFork* steal() noexcept override;
  [[nodiscard]] bool hasForks() noexcept override;
  void askForNews() noexcept override;

  // For a strand.

  void add(Strand& thief, ForkState& stolen) noexcept;
  void remove(Strand& thief, ForkState& stolen) noexcept;
  /// After a fork and a fence. Returns whether anyone may want to hear of the next.
  [[nodiscard]] bool callForHelp(Strand& strand) noexcept;
  void relaxFences(Strand& strand) noexcept;
  /// Null if nobody has stolen its newest fork after all.
  [[nodiscard]] ForkState* beginJoin(Strand& strand, Fork& top) noexcept;
  [[nodiscard]] ForkState* stealBeneath(const ForkState& awaited) noexcept;
  /// For its newest fork, once that has no thief.
  [[nodiscard]] Ending leave(Strand& strand, Fork& top) noexcept;
  /// Empty if that fork has none.
  [[nodiscard]] std::stop_token tokenOf(Strand& strand, const Fork& top) noexcept;
  /// Returns false, and leaves it, if the strand is stopped.
  [[nodiscard]] bool addToken(Strand& strand, ForkTokens& one) noexcept;

  // For a thief.

  /// From inside the task's context, which it has used up: lets the next outsider in.
  void offerContext() noexcept;
  /// The last use of the tree and of the fork.
  void finish(ForkState& stolen) noexcept;

  // Stopping. The first two are for a strand that is beneath that fork and about to leave it, and
  // they do not interrupt it.

  /// Keeps the first error of a fork that was stolen, and stops both its sides.
  void fail(Fork& stolen, std::exception_ptr error) noexcept;
  void stopCall(Fork& start) noexcept;
  void taskStopped() noexcept override;
  void poolStopped() noexcept override;

 private:
  template <class T>
  using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

  static void fire(const ForkTokens& tokens) noexcept;
  [[nodiscard]] static bool isBeneath(Strand& strand, const ForkState& stolen) noexcept;
  [[nodiscard]] bool admitsOutsiders() const noexcept ROTA_REQUIRES(mutex_);
  void stop(Fork& from, const Strand* spared, ForkTokens& reached) noexcept ROTA_REQUIRES(mutex_);

  const ForkOrigin origin_;

  BriefMutex mutex_;  // Also guards each strand's entry and each fork's state.
  /// All but the strands that are joining, which have nothing to steal and may be very many.
  List<Strand::Entry> running_ ROTA_GUARDED_BY(mutex_);
  List<Sleeper> sleepers_ ROTA_GUARDED_BY(mutex_);
  ForkTokens firedFromOutside_ ROTA_GUARDED_BY(mutex_);  // Kept until no lock is held.
  std::unique_ptr<Context> context_ ROTA_GUARDED_BY(mutex_);
  // Written under the lock, before the sleeper asks for news. Pairs with Strand::announce().
  std::atomic<bool> hasSleepers_{false};
  Strand root_;  // Last, as the user's code that the others call must run outside its frame.
};

}  // namespace rota::detail
