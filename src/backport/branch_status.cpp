#include "backport/branch_status.hpp"

#include <fmt/format.h>

#include "backport/changes.hpp"
#include "backport/pulls.hpp"
#include "model/marker.hpp"

namespace backhaul::backport {
namespace {

/// Ties what the forge knows to the landings of the source.
class ForgeReader {
public:
  ForgeReader(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
              history::Divergence& divergence, std::string branch)
      : clone_(clone),
        policy_(policy),
        forge_(forge),
        source_(divergence.source),
        warnings_(divergence.warnings),
        branch_(std::move(branch)) {
    if (source_.landings.empty()) return;
    // Clocks differ, and a queued commit is older than its merge.
    constexpr int64_t day = 86400;
    since_ = std::max<int64_t>(clone_.objects().commit(source_.landings[0].id()).commit_time - day, 0);
  }

  history::Requests read() {
    history::Requests requests{.known = true};
    if (source_.landings.empty()) return requests;
    read_labels(requests);
    for (const auto& pull : BackportPulls(clone_, policy_, forge_).open(branch_)) {
      for (const size_t at : backported_by(pull)) requests.open_pulls[at] = pull.number;
    }
    // Squashing a backport drops its `cherry picked from` lines, and leaves the record in its body.
    for (const auto& pull : forge_.list_pulls({.state = forge::PullQuery::State::closed, .base = branch_})) {
      const auto marker = read_marker(pull.body);
      if (!marker || !git::Oid::is_valid(pull.merge_commit)) continue;
      for (const auto& id : marker->commits) {
        if (git::Oid::is_valid(id) && !has(marker->unpicked, id))
          requests.cited.emplace(git::Oid(pull.merge_commit), id);
      }
    }
    return requests;
  }

  std::set<size_t> in_milestone(const std::string& title) {
    std::set<size_t> found;
    for (const auto& pull : forge_.pulls_in_milestone(title)) {
      found.merge(landings_of(pull));
    }
    return found;
  }

private:
  /// Subjects name most pull requests. The forge is asked only about the others, such as rebased ones.
  std::set<size_t> landings_of(const forge::ListedPull& listed) {
    const long number = listed.number;
    if (listed.open) return {};
    if (const auto known = asked_.find(number); known != asked_.end()) return known->second;
    if (const auto named = source_.find_pull(number)) return {*named};
    if (listed.merged_at <= since_) return {};
    std::set<size_t>& found = asked_[number];
    const PullRequest pull = forge_.get_pull(number);
    const auto last = pull.merged ? source_.find_commit(pull.merge_commit) : std::nullopt;
    if (!last && pull.base != policy_.source && pull.base != branch_) {
      warnings_.push_back(fmt::format("#{} went into {} and not {}, so it is not looked for", number,
                                      pull.base, policy_.source));
    }
    if (!last || pull.merge_commit.empty()) return found;
    found.insert(*last);
    try {
      const Changes landed = pull.commits > 1 ? ChangeReader(clone_, &forge_).landed({pull}) : Changes();
      for (const auto& id : commits_of(landed)) found.insert(source_.find_commit(id.hex()).value_or(*last));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::refused) throw;
      warnings_.push_back(fmt::format("{}; only its last commit is looked for", error.what()));
    }
    for (const size_t at : found) source_.assign_pull(at, number);
    return found;
  }

  void read_labels(history::Requests& requests) {
    for (const auto& label : forge_.list_labels()) {
      const Strings targets = policy_.targets_of(label);
      const auto is_branch = [&](const std::string& target) { return equal_ignoring_case(target, branch_); };
      if (std::none_of(targets.begin(), targets.end(), is_branch)) continue;
      Strings unmerged;
      for (const auto& pull : forge_.pulls_with_label(label)) {
        if (pull.open) unmerged.push_back(fmt::format("#{}", pull.number));
        for (const size_t at : landings_of(pull)) requests.labels[at] = label;
      }
      if (!unmerged.empty())
        warnings_.push_back(fmt::format("labelled '{}' but not merged yet: {}", label, summarise(unmerged)));
    }
  }

  [[nodiscard]] std::set<size_t> backported_by(const PullRequest& pull) const {
    std::set<size_t> found;
    std::vector<long> numbers = backported_pulls(pull);
    if (const auto marker = read_marker(pull.body)) {
      found = source_.named_in(join(marker->commits, " "));
    } else if (contains(lower(pull.title), "backport")) {
      found = source_.named_in(pull.title);
    }
    for (size_t at = 0; at < source_.landings.size(); ++at) {
      if (has(numbers, source_.landings[at].change.pr)) found.insert(at);
    }
    return found;
  }

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& forge_;
  history::History& source_;
  Strings& warnings_;
  std::string branch_;
  int64_t since_ = 0;
  std::map<long, std::set<size_t>> asked_;
};

}  // namespace

history::BranchStatus branch_status(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                                    const std::string& branch, const std::string& milestone) {
  const std::string source = policy.source;
  const bool local = !clone.is_online();
  if (branch == source) {
    throw Error(ErrorKind::usage, fmt::format("{} is the source, so it is owed nothing", branch),
                "Name a release branch.");
  }
  if (local && !milestone.empty())
    throw Error(ErrorKind::usage, "--local cannot see milestones", "Leave out --local or --milestone.");
  const git::Oid tip = clone.origin().fetch_branch(branch);
  history::Divergence divergence = history::read_divergence(
      clone.repo(), clone.origin(), policy.branch(branch), clone.origin().fetch_branch(source), tip);
  std::optional<ForgeReader> reader;
  if (!local) reader.emplace(clone, policy, *forge, divergence, branch);
  const history::Requests requests = local ? history::Requests() : reader->read();
  const std::set<size_t> chosen = milestone.empty() ? std::set<size_t>() : reader->in_milestone(milestone);
  history::BranchStatus status = history::assess(clone.repo(), divergence, policy, source, branch, requests);
  if (!milestone.empty()) {
    const auto all = std::exchange(status.changes, {});
    for (const size_t at : chosen) status.changes.push_back(all[at]);
  }
  if (local) status.warnings.emplace_back("--local sees no labels and no open pull requests");
  return status;
}

Changes owed_changes(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                     const std::string& branch) {
  Changes owed;
  for (const auto& blocker : branch_status(clone, policy, forge, branch).blockers()) {
    if (blocker.state == history::State::owed) owed.push_back(blocker.change);
  }
  return owed;
}

}  // namespace backhaul::backport
