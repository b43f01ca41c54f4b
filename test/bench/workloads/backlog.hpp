#pragma once

namespace bench {

/// Time and memory of a burst that fills rota's default queue before any of it runs.
void addBacklogWorkloads();

}  // namespace bench
