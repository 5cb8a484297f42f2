#pragma once

#include "setup/draft.hpp"
#include "setup/yaml.hpp"

/// Each carries another tool's settings into a draft, and notes those that it cannot. `file` names the
/// text in those notes. A text that cannot be read is a usage or policy error.
namespace backhaul::setup {

/// `.backportrc.json`, of sorenlouv/backport.
void import_backportrc(Draft& draft, const std::string& file, const std::string& text);
/// The rules of a Mergify configuration that have a `backport` action.
void import_mergify(Draft& draft, const std::string& file, const std::string& text);
bool has_mergify_backports(const std::string& file, const std::string& text);

/// These take one step of a workflow, which uses their action.
void import_korthout(Draft& draft, const std::string& file, const Node& job, const Node& step);
void import_tibdex(Draft& draft, const std::string& file, const Node& job, const Node& step);

}  // namespace backhaul::setup
