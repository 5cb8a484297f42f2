#pragma once

#include "git/objects.hpp"
#include "policy/policy.hpp"
#include "versions/version.hpp"

/// Reading and rewriting the places where a version is written. Whatever is wrong with one is refused.
namespace backhaul::versions {

/// The version that a component's files state in a tree. Absent if it has none there, so that its
/// version comes from tags.
std::optional<Version> read_version(const git::Objects& objects, const git::Oid& tree,
                                    const policy::Component& component);

/// `tree` with the component's files and pins at `version`. No other byte changes.
git::Oid write_version(git::Objects& objects, git::Oid tree, const policy::Component& component,
                       const Version& version);

/// The content of a file with the component's versions cut out.
std::string without_versions(std::string content, const std::string& path,
                             const policy::Component& component);

/// `tree` with the toolkit version at `pin.key` of `pin.file` replaced. No other byte changes.
git::Oid write_toolkit_pin(git::Objects& objects, const git::Oid& tree, const policy::ToolkitPin& pin,
                           const std::string& version);

}  // namespace backhaul::versions
