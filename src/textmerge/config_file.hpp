#pragma once

#include <optional>
#include <string>
#include <vector>

#include "textmerge/lines.hpp"

namespace backhaul::textmerge {

enum class ConfigFormat {
  json,
  yaml,
  ini,  ///< TOML, INI and properties files.
  requirements,
  go_mod,
};

/// The format of a configuration or dependency file, judged by its name.
std::optional<ConfigFormat> config_format(std::string_view path);

/// A key with its value, a section, a dependency or an item of a list, as the lines that spell it.
struct ConfigEntry {
  std::string key;
  bool is_list_item = false;  ///< Its position matters, and `key` is only its first line without versions.
  std::string comments;       ///< The comments and blank lines above it.
  std::string first_line;
  PieceSpan body;
  std::string closing_line;  ///< In JSON, an entry's last line is held without its comma.

  /// Whether `body` consists of entries, and is not text.
  [[nodiscard]] bool has_entries() const;
};

/// The entries of a file or of an entry's body. Comments at the end make a last entry without a first line.
std::vector<ConfigEntry> read_entries(PieceSpan lines, ConfigFormat format);

/// How deep entries are followed.
inline constexpr size_t deepest_entry = 32;

/// A word such as `1.2.0`, `v4` or `0.21.0b1`.
bool is_version(std::string_view word);

}  // namespace backhaul::textmerge
