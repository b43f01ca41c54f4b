#include "fork/tree.hpp"

#include <algorithm>
#include <utility>

#include "core/assert.hpp"
#include "core/stop_link.hpp"

namespace rota::detail {

ForkTree::Sleeper::Sleeper(ForkTree& tree, const ForkState& awaited, Parker& parker) noexcept
    : tree_(tree), awaited_(awaited), parker_(parker) {
  const Lock lock(tree_.mutex_);
  tree_.sleepers_.push_back(*this);
  tree_.hasSleepers_.store(true);
  for (Strand::Entry& entry : tree_.running_) {
    if (isBeneath(entry.strand, awaited_)) {
      entry.strand.askForNews();
    }
  }
}

ForkTree::Sleeper::~Sleeper() {
  const Lock lock(tree_.mutex_);
  tree_.sleepers_.erase(tree_.sleepers_.iterator_to(*this));
  tree_.hasSleepers_.store(!tree_.sleepers_.empty(), std::memory_order_relaxed);
}

ForkTree::ForkTree(const ForkOrigin& origin)
    : origin_(origin),
      context_(origin.environment.decorate && origin.recruiter != nullptr
                   ? std::make_unique<Context>(origin.environment)
                   : nullptr),
      root_(*this, nullptr) {
  running_.push_back(root_.entry());
}

ForkTree::~ForkTree() {
  running_.erase(running_.iterator_to(root_.entry()));
  ROTA_ASSERT(running_.empty() && sleepers_.empty());
}

bool ForkTree::isBeneath(Strand& strand, const ForkState& stolen) noexcept {
  return stolen.thief != nullptr && strand.entry().lineage.isWithin(stolen.thief->entry().lineage);
}

bool ForkTree::admitsOutsiders() const noexcept {
  return !origin_.environment.decorate || context_;
}

StolenFork* ForkTree::steal() noexcept {
  const Lock lock(mutex_);
  if (!admitsOutsiders()) {
    return nullptr;
  }
  for (Strand::Entry& entry : running_) {
    if (ForkState* const stolen = entry.strand.steal()) {
      stolen->context = std::move(context_);
      return stolen;
    }
  }
  return nullptr;
}

bool ForkTree::hasForks() noexcept {
  const Lock lock(mutex_);
  return admitsOutsiders() && std::ranges::any_of(running_, [](const Strand::Entry& entry) {
           return entry.tail.hasForks();
         });
}

void ForkTree::askForNews() noexcept {
  const Lock lock(mutex_);
  for (Strand::Entry& entry : running_) {
    entry.strand.askForNews();
  }
}

void ForkTree::add(Strand& thief, ForkState& stolen) noexcept {
  const Lock lock(mutex_);
  running_.push_back(thief.entry());
  stolen.thief = &thief;
  if (stolen.isStopped) {
    thief.beginStop();
  }
}

void ForkTree::remove(Strand& thief, ForkState& stolen) noexcept {
  const Lock lock(mutex_);
  running_.erase(running_.iterator_to(thief.entry()));
  stolen.thief = nullptr;
}

bool ForkTree::callForHelp(Strand& strand) noexcept {
  bool wanted = false;
  if (hasSleepers_.load()) {
    const Lock lock(mutex_);
    for (const Sleeper& sleeper : sleepers_) {
      if (isBeneath(strand, sleeper.awaited_)) {
        sleeper.parker_.unpark();
        wanted = true;
      }
    }
  }
  return (origin_.recruiter != nullptr && origin_.recruiter->recruit()) || wanted;
}

void ForkTree::relaxFences(Strand& strand) noexcept {
  const Lock lock(mutex_);
  strand.relaxFences();
}

ForkState* ForkTree::beginJoin(Strand& strand, Fork& top) noexcept {
  const Lock lock(mutex_);
  if (top.run == nullptr || !Tail::isPassed(top)) {
    return nullptr;
  }
  running_.erase(running_.iterator_to(strand.entry()));
  return &ForkState::of(top);
}

ForkState* ForkTree::stealBeneath(const ForkState& awaited) noexcept {
  const Lock lock(mutex_);
  for (Strand::Entry& entry : running_) {
    if (entry.tail.hasForks() && isBeneath(entry.strand, awaited)) {
      if (ForkState* const stolen = entry.strand.steal()) {
        return stolen;
      }
    }
  }
  return nullptr;
}

ForkTree::Ending ForkTree::leave(Strand& strand, Fork& top) noexcept {
  ForkTokens spent;
  const Lock lock(mutex_);
  if (!top.hasState.load(std::memory_order_relaxed)) {
    return {};
  }
  ForkState& state = ForkState::of(top);
  Ending ending{.hasRun = state.hasRun, .error = std::move(state.error)};
  if (state.isDone.load(std::memory_order_relaxed)) {
    running_.push_front(strand.entry());
    strand.resume();
  }
  if (strand.entry().tail.leave(top, spent)) {
    strand.endStop();
  }
  return ending;
}

std::stop_token ForkTree::tokenOf(Strand& strand, const Fork& top) noexcept {
  const Lock lock(mutex_);
  const ForkToken* const token = strand.entry().tail.tokenOf(top);
  return token != nullptr ? token->source.get_token() : std::stop_token();
}

bool ForkTree::addToken(Strand& strand, ForkTokens& one) noexcept {
  const Lock lock(mutex_);
  if (strand.entry().tail.isStopped()) {
    return false;
  }
  strand.entry().tail.addToken(one);
  return true;
}

void ForkTree::offerContext() noexcept {
  std::unique_ptr<Context> next;
  if (const auto error =
          escapeFrom([&] { next = std::make_unique<Context>(origin_.environment); })) {
    origin_.environment.report(error);
    return;
  }
  {
    const Lock lock(mutex_);
    ROTA_ASSERT(!context_);
    context_ = std::move(next);
  }
  // A worker that found no context counted itself idle before it took the lock.
  origin_.recruiter->passOn();
}

void ForkTree::finish(ForkState& stolen) noexcept {
  const Lock lock(mutex_);
  stolen.isDone.store(true, std::memory_order_release);
  for (const Sleeper& sleeper : sleepers_) {
    if (&sleeper.awaited_ == &stolen) {
      sleeper.parker_.unpark();
    }
  }
}

void ForkTree::fail(Fork& stolen, std::exception_ptr error) noexcept {
  ForkTokens reached;
  if (const Lock lock(mutex_); !ForkState::of(stolen).error) {
    ForkState::of(stolen).error.swap(error);
    stop(stolen, Strand::current(), reached);
  }
  fire(reached);
}

void ForkTree::stopCall(Fork& start) noexcept {
  ForkTokens reached;
  // If no thief has passed it, the caller is all that runs beneath it.
  if (const Lock lock(mutex_); Tail::isPassed(start)) {
    stop(start, Strand::current(), reached);
  }
  fire(reached);
}

void ForkTree::taskStopped() noexcept {
  const Lock lock(mutex_);
  stop(root_.entry().tail.base(), nullptr, firedFromOutside_);
}

void ForkTree::poolStopped() noexcept {
  if (origin_.poolStop.stop_requested()) {
    taskStopped();
  }
}

void ForkTree::stop(Fork& from, const Strand* spared, ForkTokens& reached) noexcept {
  Strand* thieves = nullptr;
  const auto stopStrand = [&](Strand& strand, Fork& oldest) {
    const auto later = [&thieves](Strand& thief) {
      thief.entry().nextToStop = std::exchange(thieves, &thief);
    };
    if (!strand.entry().tail.stop(oldest, reached, later)) {
      return;
    }
    strand.beginStop();
    // One that is joining sees the stop before it runs any more of the user's code.
    if (&strand != spared && strand.entry().is_linked()) {
      strand.interrupt();
    }
  };
  stopStrand(ForkState::of(from).owner, from);
  while (thieves != nullptr) {
    Strand& thief = *std::exchange(thieves, thieves->entry().nextToStop);
    stopStrand(thief, thief.entry().tail.base());
  }
}

void ForkTree::fire(const ForkTokens& tokens) noexcept {
  for (const ForkToken& token : tokens) {
    StopWave::fire(token.source, nullptr);
  }
}

}  // namespace rota::detail
