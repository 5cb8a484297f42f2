#pragma once

#include "history/history.hpp"
#include "model/status.hpp"

namespace backhaul::history {

/// One line of release notes.
struct Note {
  Change change;       ///< The original, for a backport.
  std::string author;  ///< A name from git.
  std::string login;   ///< On GitHub; empty if unknown.
  bool partial = false;
};

/// A component's changes in `history`, oldest first. `status` turns each backport into the changes that it
/// holds. Version bumps, and changes that were reverted again, are left out.
std::vector<Note> collect_notes(const git::Objects& objects, History history,
                                const policy::Component& component, const std::vector<ChangeStatus>& status);

}  // namespace backhaul::history
