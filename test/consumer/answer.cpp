#include "answer.hpp"

#include <rota/rota.hpp>

int answer() {
  auto pool = rota::Executors::newFixedThreadPool(2);
  boost::future<int> result = pool.submit([] { return 42; });
  return result.get();
}
