#pragma once

#include <nlohmann/json.hpp>

#include "model/options.hpp"
#include "report/json.hpp"

/// Pieces that paused backports and hand-offs both store. docs/formats.md describes them.
namespace backhaul::saved {

inline constexpr int stored_format = 1;

git::Oids load_ids(const Json& json);
Json store_changes(const Changes& changes);
/// The changes without their pull requests, which are read from the forge again.
Changes load_changes(const Json& json);
Json store_options(const Options& options);
Options load_options(const Json& json);

/// Gives `read` a stored document. Whatever is wrong with it becomes a usage error that names the file.
void read_stored(const fs::path& file, const std::function<Json(const std::string&)>& decode,
                 const std::function<void(const Json&)>& read);

}  // namespace backhaul::saved
