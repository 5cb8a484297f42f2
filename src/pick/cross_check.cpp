#include "pick/cross_check.hpp"

#include <fmt/format.h>

#include "git/line_diff.hpp"

namespace backhaul::pick {
namespace {

using LineCounts = std::map<std::string, long>;

/// A forge's answers are JSON text, so only ASCII is sure to have the bytes that git has.
std::string ascii_only(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c > 127; });
  return text;
}

LineCounts comparable(LineCounts counts) {
  std::erase_if(counts, [](const auto& item) {
    return trim(item.first).empty() || ascii_only(item.first) != item.first;
  });
  return counts;
}

/// Whether `part` adds and removes nothing beyond `whole`.
bool is_within(const LineCounts& part, const LineCounts& whole) {
  return std::all_of(part.begin(), part.end(), [&](const auto& item) {
    const auto found = whole.find(item.first);
    const long limit = found == whole.end() ? 0 : found->second;
    return item.second > 0 ? item.second <= limit : item.second >= limit;
  });
}

/// Whether `content` has every line that a patch adds and, if it only removes, lacks one of those.
bool shows_effect(const std::string& content, const git::ChangedLines& patch) {
  const LineCounts present = git::changed_lines("", content).added;
  bool adds = false;
  bool removed_one = false;
  const LineCounts net = comparable(patch.net());
  for (const auto& [line, count] : net) {
    if (count > 0 && !present.contains(line)) return false;
    adds = adds || count > 0;
    removed_one = removed_one || !present.contains(line);
  }
  return adds || removed_one || net.empty();
}

class CrossChecker {
public:
  CrossChecker(const git::Objects& objects, const git::Oid& before, const git::Oid& after)
      : objects_(objects), after_(after) {
    const auto changes = objects.diff(before, after);
    objects.prefetch(changes);
    for (const auto& change : changes) unexplained_.emplace(change.path, change);
  }

  CrossCheck against(const std::vector<PullFile>& files) {
    std::vector<const PullFile*> elsewhere;
    for (const auto& file : files) {
      const auto landed = unexplained_.extract(file.path);
      const auto renamed = unexplained_.extract(file.previous_path);
      if (!landed) {
        elsewhere.push_back(&file);
        continue;
      }
      git::FileChange change = landed.mapped();
      if (renamed) change.before = renamed.mapped().before;
      compare_file(file, change, renamed || file.previous_path.empty());
    }
    for (const auto* file : elsewhere) account_for(*file);
    if (!unexplained_.empty()) {
      object(fmt::format("the landed commits change {}, and the pull request does not",
                         unexplained_.begin()->first));
    }
    return {identical_ && elsewhere.empty() && objection_.empty(), objection_};
  }

private:
  void object(const std::string& reason) {
    if (objection_.empty()) objection_ = reason;
  }

  [[nodiscard]] git::ChangedLines lines_of(const git::FileChange& change) const {
    return git::changed_lines(objects_.content(change.before), objects_.content(change.after));
  }

  void compare_file(const PullFile& file, const git::FileChange& change, bool same_start) {
    const auto side = change.after ? change.after : change.before;
    if (!file.patch || !side->is_file() || !same_start) {
      identical_ = false;
      return;
    }
    const git::ChangedLines landed = lines_of(change);
    const git::ChangedLines meant = git::changed_lines_of_patch(*file.patch);
    if (landed == meant) return;
    identical_ = false;
    if (!is_within(comparable(landed.net()), meant.net())) {
      object(fmt::format("the landed commits change lines of {} that the pull request does not", file.path));
    } else if (comparable(landed.net()) != comparable(meant.net()) &&
               !shows_effect(objects_.content(change.after), meant)) {
      object(fmt::format("the landed commits lack a part of its change to {}", file.path));
    }
  }

  /// A file of the pull request that the commits leave alone had that change already, or has moved.
  void account_for(const PullFile& file) {
    const git::ChangedLines meant = git::changed_lines_of_patch(file.patch.value_or(""));
    const auto entry = objects_.leaf(after_, file.path);
    if (entry) {
      if (entry->id.hex() != file.blob && (file.removed || !shows_effect(objects_.content(entry), meant))) {
        object(fmt::format("the landed commits lack its change to {}", file.path));
      }
      return;
    }
    const auto moved = std::find_if(unexplained_.begin(), unexplained_.end(), [&](const auto& item) {
      const auto& after = item.second.after;
      return (after && after->id.hex() == file.blob) || ascii_only(item.first) == ascii_only(file.path) ||
             (file.patch && comparable(lines_of(item.second).net()) == comparable(meant.net()));
    });
    if (moved != unexplained_.end()) {
      unexplained_.erase(moved);
    } else if (!file.removed) {
      object(fmt::format("the landed commits lack {}", file.path));
    }
  }

  const git::Objects& objects_;
  git::Oid after_;
  std::map<std::string, git::FileChange> unexplained_;
  bool identical_ = true;
  std::string objection_;
};

}  // namespace

CrossCheck cross_check(const git::Objects& objects, const git::Oid& before, const git::Oid& after,
                       const std::vector<PullFile>& files) {
  return CrossChecker(objects, before, after).against(files);
}

}  // namespace backhaul::pick
