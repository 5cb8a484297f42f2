#pragma once

#include "history/status.hpp"
#include "report/terminal.hpp"

/// Each of these shows the changes that nobody asked for only if `all`.
namespace backhaul::report {

std::string terminal_report(const history::BranchStatus& status, bool all, Style style);
std::string markdown_report(const history::BranchStatus& status, bool all);
std::string json_report(const std::vector<history::BranchStatus>& statuses, bool all);

}  // namespace backhaul::report
