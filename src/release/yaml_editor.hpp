#pragma once

#include <optional>

#include "policy/document.hpp"
#include "util/text.hpp"

namespace backhaul::release {

policy::Node::Child text_child(const std::string& key, const std::string& text);
policy::Node::Child group_child(const std::string& key, policy::Node::Kind kind,
                                std::vector<policy::Node::Child> children);

/// Makes small changes to YAML text in the style of the place where they go, so that comments and layout
/// stay. Anchors and aliases can carry a change further than was meant, so callers check the result.
class YamlEditor {
public:
  YamlEditor(std::string text, std::string file);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The value under these keys, or null.
  [[nodiscard]] std::shared_ptr<const policy::Node> find(const Strings& path) const;

  /// Makes `child` the first key of the mapping at `path`, or the last key of the document. Mappings that are
  /// missing on the way are made.
  void insert(Strings path, policy::Node::Child child);
  /// Replaces the word at `path`.
  void replace(const Strings& path, const std::string& old_word, const std::string& new_word);
  /// Adds to the end of the list at `path`. A single value there becomes the list's first item.
  void add_item(const Strings& path, const policy::Node::Child& item);
  /// Takes a text out of the list at `path`.
  void remove_item(const Strings& path, const std::string& item);

private:
  [[nodiscard]] size_t value_start(const Strings& path) const;
  [[nodiscard]] size_t block_end(size_t value) const;
  [[nodiscard]] size_t inner_indent(size_t value) const;
  void drop_null(size_t value);
  void add_inline_item(const Strings& path, size_t start, const std::string& item);
  void insert_lines(size_t at, const std::string& lines);

  [[nodiscard]] std::string scalar(const std::string& text) const;
  [[nodiscard]] std::string inlined(const policy::Node& node) const;
  [[nodiscard]] std::string block(const policy::Node::Child& child, const std::string& indent,
                                  int levels) const;

  std::string text_;
  std::string file_;
  std::optional<size_t> root_brace_;  ///< The place after it, if the whole document is in JSON's style.
};

}  // namespace backhaul::release
