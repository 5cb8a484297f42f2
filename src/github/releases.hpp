#pragma once

#include "github/client.hpp"

namespace backhaul::github {

struct Release {
  long id = 0;
  std::string tag;
  std::string url;
  bool draft = false;
};

struct NewRelease {
  std::string tag;  ///< It must exist: GitHub would put a missing one on the default branch.
  std::string name;
  std::string notes;
  bool draft = true;
  bool pre_release = false;
  bool latest = false;
};

/// GitHub's limit on the characters of a release's notes.
inline constexpr size_t max_notes = 125000;

/// The release of a tag, even if it is a draft.
std::optional<Release> find_release(Client& client, const std::string& tag);
/// Makes a release exactly once, whatever fails on the way.
Release create_release(Client& client, const NewRelease& wanted);
/// Publishes a draft with the notes that it has.
Release publish_release(Client& client, const Release& draft, bool latest);

}  // namespace backhaul::github
