#pragma once

namespace rota::detail {

/// Something to do as a thread ends, after the destructors of its `thread_local` objects.
///
/// Such a destructor would not serve: registering one aborts the process if there is no memory, and
/// keeps a plug-in from being unloaded.
struct ExitAction {
  void (*run)(ExitAction& self) noexcept = nullptr;
  bool isAwaited = false;  ///< Another thread may wait for it, even as the process exits.
  ExitAction* next = nullptr;
};

/// The calling thread's actions run newest first. Returns false if this one will not run.
[[nodiscard]] bool atThreadExit(ExitAction& action) noexcept;

/// Whether an action that is awaited has yet to run. The library is then not being unloaded: the
/// process is exiting, and may still close an executor.
[[nodiscard]] bool anyExitIsAwaited() noexcept;

}  // namespace rota::detail
