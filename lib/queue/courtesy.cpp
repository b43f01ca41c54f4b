#include "queue/courtesy.hpp"

#include <utility>

#include "core/spin.hpp"

namespace rota::detail {

std::chrono::steady_clock::time_point Courtesy::realTime() noexcept {
  return std::chrono::steady_clock::now();
}

void Courtesy::sample(const Traffic& traffic, FunctionRef<bool()> use) {
  const bool isSamePlace = std::exchange(whereThen_, traffic.where) == traffic.where;
  // Once could be an interrupt.
  if (isSamePlace && crowdedInARow_ >= 2 && spinningCanPay()) {
    giveWay(traffic);
  }
  const auto began = now_();
  const bool counts = use();
  const auto ended = now_();
  const auto period = (ended - std::exchange(lastSample_, ended)) / callsPerSample;
  const std::uint64_t before = std::exchange(trafficThen_, traffic.count());
  const bool hasRivals =
      isSamePlace && trafficThen_ - before >= callsPerSample + callsPerSample / 2;
  crowdedInARow_ = counts && hasRivals && ended - began > period / 2 ? crowdedInARow_ + 1 : 0;
}

void Courtesy::giveWay(const Traffic& traffic) noexcept {
  constexpr unsigned looks = 16;
  constexpr unsigned pausesPerLook = 256;
  for (unsigned look = 0; look < looks; ++look) {
    relax(pausesPerLook);
    if (const std::uint64_t before = std::exchange(trafficThen_, traffic.count());
        before == trafficThen_) {
      return;
    }
  }
}

}  // namespace rota::detail
