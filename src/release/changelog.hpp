#pragma once

#include "report/release.hpp"
#include "versions/version.hpp"

/// A changelog in Markdown, with the newest release first.
namespace backhaul::release {

/// Whether one of its headings names this version.
bool has_section(std::string_view changelog, const versions::Version& version);

/// `changelog` with a section for the version above those of earlier ones. No other byte changes.
std::string with_section(std::string changelog, const versions::Version& version, const report::Notes& notes);

}  // namespace backhaul::release
