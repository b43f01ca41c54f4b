#include <rota/fork/detail/call.hpp>

#include <algorithm>
#include <exception>
#include <utility>

#include "core/assert.hpp"
#include "fork/dealer.hpp"
#include "fork/pace.hpp"
#include "fork/tree.hpp"

namespace rota::detail {
namespace {

/// A loop. Each thread that joins in leaves one fork, which brings in the next, and then takes
/// blocks from the dealer.
class Sweep {
 public:
  /// Returns false if the rest of the block is of no interest.
  using Visit = FunctionRef<bool(Call&, Block)>;

  static void run(Dealer& dealer, Position size, Grain grain, Visit visit) {
    if (size > 0) {
      Call::run([&](Call& call) { Sweep(call, dealer, size, grain, visit).joinIn(); });
    }
  }

 private:
  Sweep(Call& call, Dealer& dealer, Position size, Grain grain, Visit visit) noexcept
      : call_(call),
        dealer_(dealer),
        size_(size),
        longestBlock_(grain == Grain::single ? 1 : Pace::longestBlock(size, threadsAtHand())),
        visit_(visit) {}

  static std::size_t threadsAtHand() noexcept {
    const Recruiter* const recruiter = Strand::current()->tree().origin().recruiter;
    return recruiter != nullptr ? recruiter->threads() : 1;
  }

  struct Invitation : Fork {
    explicit Invitation(const Sweep& to) noexcept : Fork(&accept), sweep(to) {}
    static void accept(Fork& fork) { static_cast<Invitation&>(fork).sweep.joinIn(); }

    const Sweep& sweep;
  };

  void joinIn() const {
    ForkChain& chain = ForkChain::current();
    const auto goesOn = [&] { return !call_.isOver() && !chain.isStopping(); };
    Pace pace(longestBlock_);
    Dealer::Hand hand;
    if (!dealer_.deal(hand, goesOn() ? pace.blockSize() : 0)) {
      return;
    }
    Invitation another(*this);
    const bool invites = hand.block.end < size_;
    if (invites) {
      chain.push(another);
    }
    do {
      cover(chain, hand.block);
      pace.count(hand.block);
    } while (dealer_.deal(hand, goesOn() ? pace.blockSize() : 0));
    if (hand.othersAreInVain) {
      call_.end();
    }
    if (invites) {
      static_cast<void>(chain.takeBack(another));
    }
  }

  /// An exception ends the call where it is thrown, so it passes through no fork.
  void cover(const ForkChain& chain, Block block) const noexcept {
    constexpr Position stride = 1024;  // Bounds what a stop waits for, if the elements turn slow.
    std::exception_ptr thrown = escapeFrom([&] {
      for (Block part{block.begin, block.begin}; part.end < block.end && !chain.isStopping();) {
        part = {part.end, part.end + std::min(stride, block.end - part.end)};
        if (!ForkChain::call(visit_, call_, part)) {
          return;
        }
      }
    });
    if (thrown) {
      call_.end(std::move(thrown));
    }
  }

  Call& call_;
  Dealer& dealer_;
  const Position size_;
  const Position longestBlock_;
  const Visit visit_;
};

}  // namespace

void sweep(Position size, Grain grain, FunctionRef<void(Call&, Block)> visit) {
  Dealer dealer(size);
  Sweep::run(dealer, size, grain, [visit](Call& call, Block block) {
    visit(call, block);
    return !call.isOver();
  });
}

Position findLowest(Position size, FunctionRef<Position(Block)> find) {
  Dealer dealer(size);
  Sweep::run(dealer, size, Grain::paced, [&](Call& /*call*/, Block block) {
    Dealer::Find found{block.begin, nullptr};
    found.error = escapeFrom([&] { found.at = ForkChain::call(find, block); });
    if (found.at == block.end) {
      return true;
    }
    dealer.offer(found);
    return false;
  });
  const Dealer::Find lowest = dealer.lowest();
  if (lowest.error) {
    std::rethrow_exception(lowest.error);
  }
  return lowest.at;
}

}  // namespace rota::detail
