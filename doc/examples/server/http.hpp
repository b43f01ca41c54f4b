#pragma once

#include <chrono>
#include <cstdint>

#include "service.hpp"

namespace server {

/// Listens on 127.0.0.1, prints the address, and serves on the calling thread until SIGTERM or
/// SIGINT. The requests in flight then get `grace` to finish.
void serve(Service& service, std::uint16_t port, std::chrono::milliseconds grace);

}  // namespace server
