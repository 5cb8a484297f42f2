#pragma once

#include <set>

#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::saved {

/// Work in progress in this clone: a backport that is paused, or that `--local` left on a branch.
struct Record {
  Plan plan;  ///< Without its title and its sources' pull requests, which are read from the forge again.
  Candidate candidate;
  Options options;
  policy::File policy;
  Settings settings;    ///< Only those that say where it goes, and where its policy came from.
  git::Oids published;  ///< The heads that runs from this pause went on to publish.
  std::optional<Verification> verification;  ///< Its head, tree and steps, once it is on a branch.
  std::optional<Repair> repair;
};

Record record_of(const Backport& backport, const policy::Policy& policy, Settings settings,
                 const Options& options);
void save_record(const fs::path& folder, Record record);
Record load_record(const fs::path& folder);

/// `settings`, with what the recorded run was given in the place of those that are empty.
Settings with_recorded_destination(Settings settings, const Record& record);

/// Where the record of a local backport is kept.
fs::path local_folder(const git::Repository& repo, const std::string& branch);
/// The branches that have one, in order.
std::set<std::string> list_local_backports(const git::Repository& repo);
/// Throws a usage error if backhaul did not make that branch.
Record load_local_backport(const git::Repository& repo, const std::string& branch);

}  // namespace backhaul::saved
