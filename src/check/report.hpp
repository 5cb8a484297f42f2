#pragma once

#include "check/check.hpp"
#include "publish/privacy.hpp"
#include "report/terminal.hpp"

namespace backhaul::check {

std::string terminal_check(const Check& check, report::Style style);
std::string markdown_check(const Check& check);
std::string json_check(const Check& check);

/// Shows it on the pull request: as a check run or, for a token that is not an App's, as a commit status.
/// Only a problem fails it. A backport that will conflict is no reason to keep a fix from the source.
publish::PostCheck check_to_post(publish::Privacy& privacy, Check check);

}  // namespace backhaul::check
