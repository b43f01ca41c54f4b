#include <rota/queue/work_queue.hpp>

namespace rota {

WorkQueue WorkQueue::storing(Kind kind, Size capacity) {
  return {kind, capacity.atLeast(1, "queue capacity")};
}

WorkQueue WorkQueue::segmented(Size capacity) {
  return storing(Kind::segmented, capacity);
}

WorkQueue WorkQueue::lockFree(Size capacity) {
  return storing(Kind::lockFree, capacity);
}

WorkQueue WorkQueue::locked(Size capacity) {
  return storing(Kind::locked, capacity);
}

WorkQueue WorkQueue::priority(Size capacity) {
  return storing(Kind::priority, capacity);
}

}  // namespace rota
