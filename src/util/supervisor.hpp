#pragma once

#include <sys/types.h>

#include <functional>

namespace backhaul {

/// Starts a process that calls `spawn` and then watches over the child whose id that returns. When the child
/// ends, the supervisor gets SIGTERM, or the calling thread dies, it kills all of the child's descendants,
/// in whatever session they are, and exits with the child's code. Returns the supervisor's id, or -1.
///
/// `spawn` runs after a `fork`, so it must not allocate or lock.
pid_t start_supervisor(const std::function<pid_t()>& spawn);

/// A wait status as a shell reports it: 128 + N after signal N.
int exit_code_of(int status);

}  // namespace backhaul
