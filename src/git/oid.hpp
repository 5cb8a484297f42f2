#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"

namespace backhaul::git {

/// A full object id. Text becomes one only if it is 40 hex digits, so an id is safe on a command line.
class Oid {
public:
  /// The id of nothing: all zeros.
  Oid() : hex_(40, '0') {}
  explicit Oid(std::string_view hex) : hex_(hex) {
    if (!is_valid(hex)) {
      throw Error(ErrorKind::git, "'" + std::string(hex.substr(0, 80)) + "' is not an object id",
                  "Run again with --verbose to see where it came from.");
    }
  }

  static bool is_valid(std::string_view hex) {
    return hex.size() == 40 && hex.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  }

  [[nodiscard]] const std::string& hex() const { return hex_; }
  [[nodiscard]] std::string brief() const { return hex_.substr(0, 9); }

  bool operator==(const Oid& other) const { return hex_ == other.hex_; }
  bool operator<(const Oid& other) const { return hex_ < other.hex_; }

private:
  std::string hex_;
};

using Oids = std::vector<Oid>;

}  // namespace backhaul::git
