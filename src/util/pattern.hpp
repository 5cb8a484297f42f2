#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace backhaul {

/// A regular expression in RE2's syntax, which matches in linear time. Cheap to copy.
class Pattern {
public:
  enum class Mode {
    bytes,          ///< For file contents and paths, which need not be UTF-8.
    ignoring_case,  ///< For UTF-8 names, such as labels.
  };

  /// The whole match, then each group. A group that took no part is empty. They point into the text.
  using Groups = std::vector<std::string_view>;

  /// Throws a usage error that says what is wrong with `expression`.
  explicit Pattern(std::string_view expression, Mode mode = Mode::bytes);

  /// An expression that matches exactly `text`.
  static std::string escape(std::string_view text);

  /// Whether it matches anywhere in `text`.
  [[nodiscard]] bool matches(std::string_view text) const;
  [[nodiscard]] std::optional<Groups> find(std::string_view text, size_t from = 0) const;
  [[nodiscard]] std::vector<Groups> find_all(std::string_view text) const;
  /// Replaces every match. `rewrite` may name groups as \1.
  [[nodiscard]] std::string replace(std::string text, const std::string& rewrite) const;
  /// Replaces every match by what `replacement` makes of it. That is not searched again.
  [[nodiscard]] std::string replace_each(std::string_view text,
                                         const std::function<std::string(const Groups&)>& replacement) const;
  [[nodiscard]] int group_count() const;
  [[nodiscard]] const std::string& expression() const;

private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace backhaul
