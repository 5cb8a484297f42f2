#include "forge/failure.hpp"

#include <fmt/format.h>

#include "forge/errors.hpp"

namespace backhaul {

std::optional<Stop> catch_failure(const std::function<void()>& work) {
  const auto failure = [](ErrorKind kind, const Error& error) {
    return Stop{Status::failed, "", Error(kind, error.what(), error.hint())};
  };
  try {
    work();
    return std::nullopt;
  } catch (const forge::Refusal& refusal) {
    return failure(ErrorKind::forge, refusal);
  } catch (const forge::RateLimited& limit) {
    return failure(ErrorKind::rate_limit, limit);
  } catch (const Error& error) {
    return failure(error.kind() == ErrorKind::forge ? ErrorKind::outage : error.kind(), error);
  } catch (const fs::filesystem_error& error) {
    return Stop{Status::failed, "",
                Error(ErrorKind::system, error.what(),
                      "Check the free disk space and the permissions, then run again.")};
  }
}

void fail_on_error(Backport& backport, const std::function<void()>& work) {
  if (const auto stop = catch_failure(work)) backport.stop = stop;
}

void warn_on_error(Strings& warnings, std::string_view what, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    warnings.push_back(fmt::format("could not {}: {}", what, error.what()));
  }
}

}  // namespace backhaul
