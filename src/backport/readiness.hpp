#pragma once

#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::backport {

/// How far a pull request can be trusted, as its results stand.
struct Readiness {
  /// Why it must be a draft for now, if so; another run may remove the reason.
  std::optional<std::string> held_back;
  bool draft = false;
  bool auto_merge = false;
  /// What someone who asked for auto-merge would not expect; empty if nothing.
  std::string auto_merge_note;
};

/// `by_person` says that a person settled its conflicts.
Readiness readiness_of(const policy::Policy& policy, const Options& options, const Result& result,
                       bool by_person);

}  // namespace backhaul::backport
