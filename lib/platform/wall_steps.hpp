#pragma once

namespace rota::detail {

/// Hears when the wall clock is set, or the machine resumes.
class WallSteps {
 public:
  /// False where the system does not say. A step forward is then seen only at the next deadline.
  [[nodiscard]] static bool areAnnounced() noexcept;

  /// Throws `std::system_error`.
  WallSteps();
  WallSteps(const WallSteps&) = delete;
  WallSteps& operator=(const WallSteps&) = delete;
  ~WallSteps();

  /// Blocks until there may have been a step. Returns false after `end`.
  [[nodiscard]] bool await() const noexcept;
  /// From any thread.
  void end() const noexcept;

 private:
  [[maybe_unused]] int timer_ = -1;
};

}  // namespace rota::detail
