#include <rota/cron.hpp>

#include <chrono>

int main() {
  const std::chrono::sys_seconds epoch;
  return rota::Cron("@daily", "UTC").next(epoch) == epoch + std::chrono::days(1) ? 0 : 1;
}
