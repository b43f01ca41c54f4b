#pragma once

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <cstddef>

#include "platform/pages.hpp"

namespace rota::detail {

/// Huge pages for bursts that come again. Not thread-safe.
///
/// A single burst gives all its memory back. But the system must clear each page that it hands out,
/// so for each one that had to be fetched again, one is kept from then on. The system may still
/// take the memory of a kept page whenever it runs short; where it cannot, none is kept.
///
/// Gain: without them the timers row costs 1.1 to 1.2 times as much.
class SparePages {
 public:
  static constexpr std::size_t most = 128;

  /// Its contents are unspecified. Throws `std::bad_alloc`.
  [[nodiscard]] void* take() {
    if (!kept_.empty()) {
      void* const page = kept_.back();
      kept_.pop_back();
      return page;
    }
    void* const page = mapHugePages();
    if (unmapped_ > 0) {
      --unmapped_;
      worthKeeping_ = std::min(worthKeeping_ + 1, most);
    }
    return page;
  }

  void giveBack(void* page) noexcept {
    if (pagesCanBeOffered && kept_.size() < worthKeeping_) {
      offerHugePage(page);
      kept_.push_back(page);
    } else {
      unmapHugePages(page);
      ++unmapped_;
    }
  }

 private:
  boost::container::static_vector<void*, most> kept_;
  std::size_t unmapped_ = 0;  // And not fetched again since.
  std::size_t worthKeeping_ = 0;
};

}  // namespace rota::detail
