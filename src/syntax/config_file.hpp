#pragma once

#include <string>
#include <vector>

#include "syntax/language.hpp"
#include "syntax/words.hpp"

namespace backhaul::syntax {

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
std::vector<ConfigEntry> read_entries(PieceSpan lines, const Language& language);

/// The key that a line of settings, without its indentation, gives a value. Empty if it gives none.
std::string key_of(std::string_view code, const Language& language);

}  // namespace backhaul::syntax
