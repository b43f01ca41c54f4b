#include "queue/spare_segments.hpp"

#include <span>

namespace rota::detail {

SpareSegments::~SpareSegments() {
  trim();
  Segment::deallocate(small_.front().load());
}

bool SpareSegments::put(Segment& segment) noexcept {
  if (segment.bytes != Segment::smallest) {
    Segment::deallocate(huge_.exchange(&segment));
    return true;
  }
  for (std::atomic<Segment*>& place : small_) {
    if (Segment* none = nullptr;
        place.load() == none && place.compare_exchange_strong(none, &segment)) {
      return &place != &small_.front();
    }
  }
  Segment::deallocate(&segment);
  return true;
}

Segment& SpareSegments::take(std::size_t bytes) {
  for (std::atomic<Segment*>& place :
       bytes == Segment::smallest ? std::span(small_).subspan(0) : std::span(&huge_, 1)) {
    if (Segment* spare = place.load() != nullptr ? place.exchange(nullptr) : nullptr) {
      return *spare;
    }
  }
  return *Segment::allocate(bytes);
}

void SpareSegments::trim() noexcept {
  Segment::deallocate(huge_.exchange(nullptr));
  for (std::atomic<Segment*>& place : std::span(small_).subspan(1)) {
    Segment::deallocate(place.exchange(nullptr));
  }
}

}  // namespace rota::detail
