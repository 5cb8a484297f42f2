#pragma once

#include "policy/document.hpp"
#include "util/text.hpp"

/// Lenient reading of other tools' YAML, in which any key may be missing or of another kind.
namespace backhaul::setup {

using policy::Node;

/// A null node if there is no such key.
inline const Node& child(const Node& node, std::string_view key) {
  static const Node absent;
  const Node::Child* found = node.find(key);
  return found != nullptr ? *found->node : absent;
}

/// The items of a list. One text stands for a list of one.
inline Strings texts_of(const Node& node) {
  if (node.kind == Node::Kind::text) return {node.text};
  Strings texts;
  for (const auto& item : node.children) texts.push_back(item.node->text);
  return texts;
}

}  // namespace backhaul::setup
