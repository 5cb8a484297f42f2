#include "forge/failure.hpp"

#include <fmt/format.h>

namespace backhaul {

std::optional<Stop> catch_failure(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return Stop{Status::failed, "", error};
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
