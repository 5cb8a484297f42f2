#pragma once

#include "history/presence.hpp"
#include "model/status.hpp"

namespace backhaul::history {

/// Whether a branch is asked to take a change.
struct Request {
  bool requested = false;
  bool suggested = false;
  std::string label;
  std::string why;
};

/// Why a branch does without a change.
struct Omission {
  Reason reason;
  std::string why;
};

/// The rules for which changes a branch needs, whether or not it has them.
class Needs {
public:
  Needs(const Comparison& comparison, Divergence& divergence, Presences& presences, const Records& records)
      : comparison_(comparison), both_(divergence), presences_(presences), records_(records) {}

  const Request& request(size_t at);
  /// The policy's entry for the change, or for another with the same patch.
  [[nodiscard]] std::optional<Omission> exclusion(size_t at) const;
  /// Why there is nothing to backport of a change that the branch lacks.
  std::optional<Omission> why_moot(size_t at);
  /// Whether the source has reverted the change and kept none of it.
  bool is_withdrawn(size_t at);
  /// Whether the branch has some of it.
  bool is_backported(size_t at) { return !presences_.of(at).backports.empty(); }

private:
  std::string why_it_follows(size_t at);
  bool has_code_of(size_t at);
  bool has_all_to_bring(size_t at);
  bool has_nothing_to_revert(size_t at);
  [[nodiscard]] std::vector<size_t> copies_of(size_t at) const;
  [[nodiscard]] std::string name_of(size_t at) const { return source_[at].change.reference(); }

  const Comparison& comparison_;
  Divergence& both_;
  Presences& presences_;
  const Records& records_;
  std::vector<LogEntry>& source_ = both_.source.entries;
  std::map<size_t, Request> requests_;
};

}  // namespace backhaul::history
