#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/environment.hpp"
#include "util/text.hpp"

namespace backhaul {

/// The values that must not leave this machine.
class Secrets {
public:
  Secrets() = default;
  /// The forge's `tokens`, the variables that are `named`, and any other variable that looks like a secret.
  Secrets(const Environment& environment, const Strings& tokens, const Strings& named);

  /// `text` with `***` in place of every secret.
  [[nodiscard]] std::string mask(std::string text) const;
  /// The name of a secret that `bytes` holds more often than `before` does.
  [[nodiscard]] std::optional<std::string> find_in(std::string_view bytes,
                                                   std::string_view before = "") const;

private:
  struct Secret {
    std::string name;
    std::string value;
  };

  std::vector<Secret> secrets_;  ///< The longest first, since one may hold another.
};

}  // namespace backhaul
