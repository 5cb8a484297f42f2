#pragma once

#include <functional>

#include "git/merge.hpp"

namespace backhaul::pick {

/// The source's first-parent history since the branches parted, for asking who wrote what conflicts.
class LineHistory {
public:
  /// Covers the commits after `fork`, up to the last of `wanted`.
  LineHistory(const git::Repository& repo, const git::Oid& fork, const git::Oids& wanted);

  /// The oldest first.
  [[nodiscard]] git::Oids in_order(git::Oids commits) const;

  /// The latest `eligible` commit before `stopped` that wrote the lines, or made the file, in conflict.
  /// `tick` is called for each version of the file, and may throw to end the search.
  std::optional<git::Oid> culprit(const git::Commit& stopped, const git::Conflict& conflict,
                                  const std::function<bool(const git::Oid&)>& eligible,
                                  const std::function<void()>& tick);

  /// The latest commit before `last` that made `holds` true of the file at `path`, if it is true by then.
  std::optional<git::Oid> introduced(const git::Oid& last, const std::string& path,
                                     const std::function<bool(const std::optional<git::Entry>&)>& holds);

private:
  /// What `path` is after the first `count` commits.
  std::optional<git::Entry> entry_after(size_t count, const std::string& path);

  const git::Objects& objects_;
  git::Oids commits_;
  git::Oids trees_;  ///< One before the first commit, then one after each.
  std::map<git::Oid, size_t> position_;
  /// By folder and name. Most commits leave most folders alone, so few are ever opened.
  std::map<std::pair<git::Oid, std::string>, std::optional<git::Entry>> children_;
};

}  // namespace backhaul::pick
