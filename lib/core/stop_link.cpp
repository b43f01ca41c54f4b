#include "core/stop_link.hpp"

#include "core/assert.hpp"
#include "core/interruption.hpp"

namespace rota::detail {
namespace {

// Carries a wave through std::stop_source, whose callbacks take no argument.
constinit thread_local StopWave* firingWave = nullptr;

}  // namespace

void StopWave::tellAll() noexcept {
  while (const std::shared_ptr<Stoppable> reached = std::move(first_)) {
    first_ = std::move(reached->nextInWave_);
    reached->stop(*this);
  }
}

void StopWave::fire(const std::stop_source& source, StopWave* wave) noexcept {
  const NoInterruption quiet;
  StopWave* const outer = std::exchange(firingWave, wave);
  std::stop_source(source).request_stop();  // A callback may destroy the original.
  firingWave = outer;
}

void StopWave::add(std::shared_ptr<Stoppable> reached) noexcept {
  ROTA_ASSERT(!reached->nextInWave_);
  reached->nextInWave_ = std::move(first_);
  first_ = std::move(reached);
}

void StopLink::Reach::operator()() const noexcept {
  if (std::shared_ptr<Stoppable> reached = beneath.lock()) {
    StopWave own;
    (firingWave != nullptr ? *firingWave : own).add(std::move(reached));
  }
}

}  // namespace rota::detail
