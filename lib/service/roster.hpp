#pragma once

#include <rota/future/detail/node.hpp>

#include <boost/intrusive/set.hpp>

#include "core/assert.hpp"

namespace rota::detail {

/// A task on the roster of a scope, a serial executor or a completion service.
/// Its own link keeps it alive until the task has stopped.
struct Member : Link, Listener, boost::intrusive::set_base_hook<> {
  Cursor number = 0;
};

/// Members in the order that they came. Each is numbered, so that a walk can keep its place while
/// they come and go. Not thread-safe.
template <std::derived_from<Member> Kind>
class Roster {
 public:
  [[nodiscard]] bool empty() const noexcept { return members_.empty(); }

  void add(Kind& member) noexcept {
    ROTA_ASSERT(!member.is_linked());
    member.number = ++last_;
    members_.push_back(member);
  }
  void remove(Kind& member) noexcept {
    ROTA_ASSERT(member.is_linked());
    members_.erase(members_.iterator_to(member));
  }

  // Each is null if there is no such member.
  [[nodiscard]] Kind* first() noexcept { return at(members_.begin()); }
  [[nodiscard]] Kind* last() noexcept { return empty() ? nullptr : &*members_.rbegin(); }
  [[nodiscard]] Kind* after(Cursor number) noexcept { return at(members_.upper_bound(number)); }
  [[nodiscard]] Kind* before(Cursor number) noexcept {
    const auto next = members_.lower_bound(number);
    return next == members_.begin() ? nullptr : &*std::prev(next);
  }

  /// For `Awaited::blockerAfter`.
  [[nodiscard]] NodePtr taskAfter(Cursor& cursor) noexcept {
    const Kind* const member = after(cursor);
    cursor = member != nullptr ? member->number : cursor;
    return member != nullptr ? member->source : nullptr;
  }

  [[nodiscard]] auto begin() noexcept { return members_.begin(); }
  [[nodiscard]] auto end() noexcept { return members_.end(); }
  [[nodiscard]] std::size_t size() const noexcept { return members_.size(); }

 private:
  struct NumberOf {
    using type = Cursor;
    Cursor operator()(const Member& member) const noexcept { return member.number; }
  };
  using Members = boost::intrusive::set<Kind, boost::intrusive::key_of_value<NumberOf>>;

  Kind* at(const typename Members::iterator& place) noexcept {
    return place == members_.end() ? nullptr : &*place;
  }

  Members members_;
  Cursor last_ = 0;
};

}  // namespace rota::detail
