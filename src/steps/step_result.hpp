#pragma once

#include <string>
#include <vector>

#include "util/names.hpp"

namespace backhaul::steps {

enum class Status { passed, failed, skipped, deferred };
inline constexpr Names<Status, 4> status_name{{"passed", "failed", "skipped", "deferred"}};

enum class Kind { resolve, generate, format, api, verify };
inline constexpr Names<Kind, 5> kind_name{{"resolve", "generate", "format", "api", "verify"}};

/// Empty texts are absent values.
struct Result {
  std::string name;
  Kind kind = Kind::verify;
  Status status = Status::skipped;
  std::string detail;  ///< Why it did not pass, or where it ran.
  std::string entry;   ///< The matrix entry that it ran for.
  std::string toolkit;
  std::string driver;
  std::string gpu;
  std::string log;   ///< The file that keeps a failed step's whole output.
  std::string tail;  ///< The end of that output.
};

using Results = std::vector<Result>;

bool any_with(const Results& results, Status status);
bool any_with(const Results& results, Status status, Kind kind);

}  // namespace backhaul::steps
