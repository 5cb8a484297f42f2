#pragma once

#include "git/tags.hpp"
#include "versions/version_files.hpp"

namespace backhaul::versions {

/// A component's tag.
struct Tagged {
  std::string name;
  Version version;
  git::Oid commit;
  git::Oid object;  ///< The commit itself unless the tag is annotated.

  [[nodiscard]] bool is_annotated() const { return object != commit; }
};

/// A component as one commit of a branch has it.
class ComponentState {
public:
  /// Refuses version files that cannot be read.
  ComponentState(const git::Repository& repo, git::Origin& origin, const policy::Component& component,
                 const policy::Branch& branch, const git::Oid& tip);

  [[nodiscard]] const policy::Component& component() const { return component_; }
  /// The name of its release line's branch in the policy.
  [[nodiscard]] const std::string& branch() const { return branch_; }
  [[nodiscard]] const git::Oid& tip() const { return tip_; }

  /// What its files say; absent if its version comes from tags.
  [[nodiscard]] const std::optional<Version>& written() const { return written_; }
  /// That, or else the version of the line's last tag or, on a new line, of the branch's.
  std::optional<Version> current();
  /// The policy's `lines`, or else the numbers in the branch's name if its versions go by them. May be empty.
  [[nodiscard]] const std::string& line() const { return line_; }
  [[nodiscard]] std::string tag_name(const Version& version) const;

  /// The tag of this version, wherever it is.
  [[nodiscard]] std::optional<Tagged> tag_of(const Version& version) const;
  /// The highest of the branch's own tags that `wanted` accepts.
  std::optional<Tagged> last_tag(const std::function<bool(const Tagged&)>& wanted);
  bool is_on_branch(const Tagged& tag);
  /// Where the notes of `version` start: the branch's last release before it or, if a later line was released
  /// from a branch of its own, the first release of that line.
  std::optional<Tagged> previous_release(const Version& version);
  /// Whether any branch has released a higher final version.
  [[nodiscard]] bool is_surpassed(const Version& version) const;

  /// The version that `patch`, `minor`, `major` or a version asks for.
  Version resolve(const std::string& request);
  /// Refuses a version that is not on the line.
  void require_on_line(const Version& version) const;
  /// Also refuses one that is taken, or that is not after the branch's.
  void require_available(const Version& version);

private:
  /// Whether the numbers in the branch's name are a line of this component's.
  bool goes_by(const std::string& named);
  /// The last commit that the branch shares with a tag.
  std::optional<git::Oid> fork_point(const Tagged& tag);

  const git::Repository& repo_;
  git::Origin& origin_;
  const policy::Component& component_;
  std::string branch_;
  git::Oid tip_;
  std::optional<Version> written_;
  std::vector<Tagged> tags_;  ///< The highest first.
  std::string line_;
};

/// Throws a usage error that suggests the nearest name if the policy has no such component.
const policy::Component& component_named(const policy::Policy& policy, const std::string& name);
/// Throws a usage error unless `request` is `patch`, `minor`, `major` or a version.
void check_version_request(const std::string& request);

}  // namespace backhaul::versions
