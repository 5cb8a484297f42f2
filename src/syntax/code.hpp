#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/comments.hpp"
#include "syntax/outline.hpp"

namespace backhaul::syntax {

using NameSet = std::set<std::string, std::less<>>;

/// One appearance of a name, with the rest of its line.
struct Mention {
  std::string_view before;
  std::string_view name;
  std::string_view after;
  size_t line = 0;

  /// Whether it follows `.`, `->` or `::`.
  [[nodiscard]] bool is_member() const;
};

/// What a mention does with its name.
enum class Role {
  use,
  label,       ///< It names an argument or a field, as in `size=1`.
  module,      ///< It is a part of the path that an import names.
  import,      ///< It brings the name into the file.
  binding,     ///< It makes a parameter or a local variable.
  definition,  ///< It makes something that other files could use.
};

/// Whether a role gives its name a meaning.
inline bool binds(Role role) {
  return role >= Role::import;
}

/// Whether a line has a word that is neither a number nor a keyword.
bool has_name(std::string_view line);

/// The text of one file, read by the shapes of its language. Nothing is worked out until it is asked for.
class Code {
public:
  Code(std::string content, const Language& written_in) : text(std::move(content)), language(written_in) {}
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;

  /// The lines without their comments and long strings.
  [[nodiscard]] const Pieces& lines() const { return view(lines_, Blank::long_strings).lines; }
  /// The same without the content of any string.
  [[nodiscard]] const Pieces& bare_lines() const { return view(bare_lines_, Blank::all_strings).lines; }
  [[nodiscard]] const Outline& outline() const;
  [[nodiscard]] const Scope& scope_of(size_t line) const { return *outline().lines()[line].scope; }
  /// Whether a line is a part of an import, which can take several.
  [[nodiscard]] bool is_import(size_t line) const { return statement_of(line) == Statement::import; }

  /// The names in a line, without numbers and the keywords of common languages.
  [[nodiscard]] std::vector<Mention> mentions_in(size_t line) const;
  /// Where the file has any of `names`, other than in comments and strings.
  [[nodiscard]] std::vector<Mention> mentions_of(const NameSet& names) const;
  [[nodiscard]] Role role_of(const Mention& mention) const;
  /// Whether its role is `definition`, which is far quicker to tell.
  [[nodiscard]] bool defines(const Mention& mention) const;
  /// Whether it defines a function, or something at the margin, unlike an assignment within a block.
  [[nodiscard]] bool exports(const Mention& mention) const;

  const std::string text;
  const Language& language;

private:
  enum class Statement { import, signature, other };
  struct View {
    std::string text;
    Pieces lines;
  };

  const View& view(std::optional<View>& kept, Blank what) const;
  [[nodiscard]] Statement statement_of(size_t line) const;

  mutable std::optional<View> lines_;
  mutable std::optional<View> bare_lines_;
  mutable std::optional<Outline> outline_;
  mutable std::vector<Statement> statements_;
};

}  // namespace backhaul::syntax
