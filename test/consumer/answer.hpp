#pragma once

/// Works out 42 on a thread pool.
int answer();
