#pragma once

#include "setup/draft.hpp"

/// Each carries another tool's settings into a draft, and notes those that it cannot. `file` names the
/// text in those notes. A text that cannot be read is a usage or policy error.
namespace backhaul::setup {

/// Returns whether the workflow uses korthout/backport-action.
bool import_korthout(Draft& draft, const std::string& file, const std::string& text);
/// `.backportrc.json`, of sorenlouv/backport.
void import_backportrc(Draft& draft, const std::string& file, const std::string& text);
/// `.cherry_picker.toml`, of CPython's cherry-picker.
void import_cherry_picker(Draft& draft, const std::string& file, const std::string& text);

}  // namespace backhaul::setup
