#include "core/fork.hpp"

namespace rota::detail {

std::atomic<unsigned> ForkWitness::generation{0};

ForkWitness::ForkWitness() noexcept : born_(generation.load(std::memory_order_relaxed)) {
  [[maybe_unused]] static const bool registered = [] {
    inChildAfterFork([] { generation.fetch_add(1, std::memory_order_relaxed); });
    return true;
  }();
}

}  // namespace rota::detail
