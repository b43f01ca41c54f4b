#include <rota/core/detail/wait_list.hpp>

#include "core/parker.hpp"

namespace rota::detail {

void WaitList::notifyAll() const noexcept {
  for (const Entry* entry = first_.load(); entry != nullptr; entry = entry->next) {
    entry->parker->unpark();
  }
}

void WaitList::add(Entry& entry) noexcept {
  entry.next = first_.load();
  if (entry.next != nullptr) {
    entry.next->previous = &entry;
  }
  first_.store(&entry);
}

void WaitList::remove(Entry& entry) noexcept {
  if (entry.next != nullptr) {
    entry.next->previous = entry.previous;
  }
  if (entry.previous != nullptr) {
    entry.previous->next = entry.next;
  } else {
    first_.store(entry.next);
  }
}

}  // namespace rota::detail
