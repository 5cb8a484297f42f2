#pragma once

#include <optional>

#include "util/error.hpp"
#include "util/text.hpp"

namespace backhaul::http {

/// The server answered, and said no.
class Refusal : public Error {
public:
  Refusal(long status, const std::string& message, std::string hint)
      : Error(ErrorKind::forge, message, std::move(hint)), status_(status) {}

  /// The HTTP status, which only a forge's own code should look at.
  [[nodiscard]] long status() const { return status_; }

private:
  long status_;
};

/// What `ask` gives, or nothing if the server refuses it with one of `statuses`. With none, any will do.
template <typename Ask>
auto unless_refused(std::initializer_list<long> statuses, Ask ask) -> std::optional<decltype(ask())> {
  try {
    return ask();
  } catch (const Refusal& refusal) {
    if (statuses.size() > 0 && !has(statuses, refusal.status())) throw;
    return std::nullopt;
  }
}

}  // namespace backhaul::http
