#pragma once

#include <set>

#include "git/repository.hpp"

namespace backhaul::git {

/// The `.gitattributes` files of `tree` that can apply to `paths`.
std::map<std::string, Entry> attribute_files(const Objects& objects, const Oid& tree, const Strings& paths);

/// A tree's `.gitattributes` files, alone in a scratch folder. git reads attributes from the working
/// tree it runs in, so running it here gives it that tree's and not the user's, in every version.
class Attributes {
public:
  /// Covers `paths`; all of `tree` if `everywhere`.
  Attributes(const Repository& repo, const Oid& tree, const Strings& paths, bool everywhere);

  /// Makes `call` see these attributes.
  [[nodiscard]] Call around(Call call) const;
  /// The value of an attribute for each of `paths` that has one.
  [[nodiscard]] std::map<std::string, std::string> values(const std::string& name,
                                                          const Strings& paths) const;

private:
  const Repository& repo_;
  Scratch scratch_;
  std::string all_text_;
};

}  // namespace backhaul::git
