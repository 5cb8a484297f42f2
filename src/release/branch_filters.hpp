#pragma once

#include "util/text.hpp"

/// The lists of branches under a workflow's events.
namespace backhaul::release {

/// Gitea and Forgejo read only the first of these that exists.
inline const Strings workflow_folders{".forgejo/workflows", ".gitea/workflows", ".github/workflows"};

/// The last filter that matches decides, and one that starts with `!` excludes.
bool passes_filters(const Strings& filters, const std::string& branch);

struct LineChange {
  Strings existing;  ///< The release branches so far.
  Strings added;
  Strings retired;
};

/// A workflow's text with its lists of branches brought in step, if it runs backhaul. Comments and layout
/// stay. Throws if the text cannot be edited safely.
std::string update_branch_filters(const std::string& text, const std::string& path, const LineChange& change);

}  // namespace backhaul::release
