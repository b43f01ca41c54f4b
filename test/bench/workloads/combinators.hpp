#pragma once

namespace bench {

/// How the time and memory of rota's whenAll, whenAny and thenApply grow with the futures.
void addCombinatorWorkloads();

}  // namespace bench
