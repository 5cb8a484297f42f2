#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "git/objects.hpp"
#include "syntax/code.hpp"

namespace backhaul::pick {

/// Names, each with the path of a file.
using NamePaths = std::map<std::string, std::string, std::less<>>;

/// Looks for names all over the trees of a backport. Inference and the review both ask it. Each search is in
/// the language of the file `near`, and starts there.
class NameSearch {
public:
  /// Whether a mention in the file at a path is one that is looked for.
  using Test = std::function<bool(const std::string&, const syntax::Code&, const syntax::Mention&)>;

  NameSearch(const git::Objects& objects, const git::Oid& source_tree, const git::Oid& target_tree,
             const git::Oid& result_tree)
      : objects_(objects), source_(source_tree), target_(target_tree), result_(result_tree) {}

  /// The files that differ between the source (`before`) and the result (`after`). A name that one of them
  /// lacks can only be in these.
  [[nodiscard]] const std::vector<git::FileChange>& differences() const;

  /// Those of `names` that the files in the target's folder of `near` do not have.
  [[nodiscard]] syntax::NameSet absent_next_door(syntax::NameSet names, const std::string& near) const;
  /// Those that the source defines, or `also_supplies`, and that the target has nowhere, each with the
  /// source's file.
  [[nodiscard]] NamePaths on_source_alone(const syntax::NameSet& names, const std::string& near,
                                          const Test& also_supplies = nullptr) const;
  /// Those that the result uses and defines nowhere, and that the source is rid of, each with a file that
  /// uses it.
  [[nodiscard]] NamePaths used_by_result_alone(const syntax::NameSet& names, const std::string& near) const;

private:
  using Files = std::map<std::string, git::Entry>;

  [[nodiscard]] Files differing(std::optional<git::Entry> git::FileChange::*side) const;
  /// For each name, the nearest file with a mention that passes `test`.
  [[nodiscard]] NamePaths find(const Files& files, syntax::NameSet names, const std::string& near,
                               const Test& test) const;
  /// Takes out of `found` each name of which `tree` has a mention that passes `test`.
  void rule_out(NamePaths& found, const git::Oid& tree, const Test& test) const;

  const git::Objects& objects_;
  git::Oid source_;
  git::Oid target_;
  git::Oid result_;
  mutable std::optional<std::vector<git::FileChange>> differences_;
};

}  // namespace backhaul::pick
