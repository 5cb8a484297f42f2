#include "history/status.hpp"

#include <fmt/format.h>

#include "history/matcher.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

/// The earlier changes that a landing says it repairs.
std::set<size_t> repaired_by(const History& history, size_t at) {
  static const Pattern claim(
      R"((?i)\b(?:fix(?:es|ed|up)?(?: for| to| of)?|(?:regression|bug)s? (?:from|in|since)|)"
      R"((?:introduced|broken|caused|regressed) (?:in|by|with)):? +(?:commit |PR )?(\S+))");
  std::set<size_t> repaired;
  for (const auto& found : claim.find_all(history.landings[at].message)) {
    // `other/project#12` is not this repository's.
    if (found[1].find('#') != std::string_view::npos && !found[1].starts_with('#')) continue;
    for (const size_t earlier : history.named_in(found[1])) {
      if (earlier < at) repaired.insert(earlier);
    }
  }
  return repaired;
}

class Assessment {
public:
  Assessment(const git::Repository& repo, const Divergence& divergence, const policy::Policy& policy,
             const Requests& requests, BranchStatus& status)
      : repo_(repo),
        divergence_(divergence),
        policy_(policy),
        rules_(policy.branch(status.name)),
        requests_(requests),
        status_(status),
        matcher_(repo.objects(), divergence, rules_, requests.cited) {}

  void judge_changes() {
    std::map<size_t, std::string> exclusions;
    for (const auto& exclusion : rules_.exclude) {
      const auto number = exclusion.change.size() < 7 ? parse_number(exclusion.change) : std::nullopt;
      for (size_t at = 0; number && at < source().size(); ++at) {
        if (source()[at].change.pr == number) exclusions[at] = exclusion.reason;
      }
      const auto at = number ? std::nullopt : divergence_.source.find_commit(lower(exclusion.change));
      if (at) exclusions[*at] = exclusion.reason;
    }
    for (size_t at = 0; at < source().size(); ++at) {
      throw_if_interrupted();
      ChangeStatus change = judge(at);
      if (exclusions.contains(at) && change.state != State::backported) {
        change.state = State::excluded;
        change.evidence = "the policy excludes it: " + exclusions[at];
      }
      change.next = next_command(change);
      status_.changes.push_back(std::move(change));
    }
  }

  void list_branch_only() {
    const git::Oids unmerged =
        repo_.run_for_ids({{"rev-list", status_.tip.hex(), "^" + divergence_.source.tip.hex()}});
    const std::set<git::Oid> own(unmerged.begin(), unmerged.end());
    for (size_t at = 0; at < branch().size(); ++at) {
      const Landing& landing = branch()[at];
      if (explained_.contains(at) || landing.reverts || landing.reverted_by || !own.contains(landing.id()))
        continue;
      if (landing.author.ends_with("[bot]")) continue;
      Strings paths = matcher_.lacking_on_source(at);
      std::erase_if(paths, [&](const std::string& path) { return differs_by_design(path); });
      if (paths.empty()) continue;
      status_.branch_only.push_back(
          {landing.change, paths,
           fmt::format("backhaul pick {} --to {}", landing.id().brief(), shell_quote(status_.source))});
    }
  }

private:
  [[nodiscard]] const std::vector<Landing>& source() const { return divergence_.source.landings; }
  [[nodiscard]] const std::vector<Landing>& branch() const { return divergence_.branch.landings; }

  [[nodiscard]] bool is_held(size_t at) const { return !status_.changes[at].backports.empty(); }

  [[nodiscard]] bool differs_by_design(const std::string& path) const {
    bool differs = rules_.ctk && rules_.ctk->file == path;
    for (const auto& step : rules_.steps.generate) differs = differs || any_matches(step.outputs, path);
    for (const auto& component : policy_.components) {
      for (const auto& file : component.files) differs = differs || file.path == path;
    }
    return differs;
  }

  [[nodiscard]] std::string describe(const Match& match, const Landing& landing) const {
    Strings holders;
    for (const size_t holder : match.holders) holders.push_back(branch()[holder].change.reference());
    const std::string lines = match.shared == landing.size
                                  ? "all its lines"
                                  : fmt::format("{} of its {} lines", match.shared, landing.size);
    std::string text = match.link == Link::citation ? fmt::format("cherry-picked in {}", holders[0])
                       : match.link == Link::patch  ? fmt::format("same patch as {}", holders[0])
                       : match.link == Link::reference
                           ? fmt::format("named by {}, with {}", holders[0], lines)
                           : fmt::format("{} in {}", lines, summarise(holders, 3));
    if (!match.incomplete.empty()) text += "; incomplete in " + summarise(match.incomplete, 2);
    return text;
  }

  /// Why the branch needs a change; empty if it does not. Notes it on the changes that it repairs.
  std::string why_wanted(size_t at) {
    const Landing& landing = source()[at];
    std::string why;
    if (!landing.reverted_by) {
      for (const size_t earlier : repaired_by(divergence_.source, at)) {
        if (!is_held(earlier) || landing.reverts == earlier) continue;
        why = fmt::format("it fixes {}, which {} has", source()[earlier].change.reference(), status_.name);
        status_.changes[earlier].fixed_on_source.push_back(landing.id());
        status_.changes[earlier].evidence +=
            fmt::format("; {} fixed it in {}", status_.source, landing.change.reference());
      }
      if (landing.reverts && is_held(*landing.reverts)) {
        why = fmt::format("it reverts {}, which {} has", source()[*landing.reverts].change.reference(),
                          status_.name);
      }
    }
    const auto label = requests_.labels.find(at);
    if (label != requests_.labels.end()) return fmt::format("labelled '{}'", label->second);
    return landing.skipped && landing.edits.empty() ? "" : why;
  }

  void record_holders(const Match& match, const Landing& landing, ChangeStatus& change) {
    change.state = match.incomplete.empty() ? State::backported : State::partial;
    change.incidental = match.link == Link::lines && match.shared * 2 < landing.size;
    for (const size_t holder : match.holders) {
      change.backports.push_back(branch()[holder].id());
      // A fix of its own that shares a line or two with a change is still a fix of its own.
      if (holder == match.holders[0] || match.link == Link::citation) explained_.insert(holder);
    }
  }

  /// What there is to say of a change that the branch lacks.
  [[nodiscard]] Strings describe_absence(size_t at, const Match& match) const {
    const Landing& landing = source()[at];
    Strings evidence;
    if (match.reverted_by) {
      evidence.push_back(
          fmt::format("backported, then reverted in {}", branch()[*match.reverted_by].change.reference()));
    } else if (match.mentioned_by) {
      evidence.push_back(fmt::format("{} mentions it but lacks its lines",
                                     branch()[*match.mentioned_by].change.reference()));
    }
    if (landing.edits.empty())
      evidence.emplace_back(landing.skipped ? "the policy skips all its paths" : "it changes no file");
    if (is_idle_revert(at))
      evidence.push_back(fmt::format("it reverts {}, which {} lacks",
                                     source()[*landing.reverts].change.reference(), status_.name));
    return evidence;
  }

  ChangeStatus judge(size_t at) {
    const Landing& landing = source()[at];
    const std::string why = why_wanted(at);
    ChangeStatus change{.change = landing.change, .author = landing.author, .requested = !why.empty()};
    const bool is_withdrawn = landing.reverted_by && !matcher_.outlives_revert(at);
    const bool moot = landing.edits.empty() || is_withdrawn || is_idle_revert(at);
    const Match match = matcher_.find(at, change.requested && !moot);
    Strings evidence;
    if (!match.holders.empty()) {
      record_holders(match, landing, change);
      evidence.push_back(describe(match, landing));
    } else if (match.present) {
      change.state = State::backported;
      evidence.push_back(fmt::format("{} already reads as it would leave it", status_.name));
    } else {
      if (!why.empty()) evidence.push_back(why);
      append(evidence, describe_absence(at, match));
      if (match.reverted_by) {
        explained_.insert(*match.reverted_by);
        change.reverted_on_branch = branch()[*match.reverted_by].id();
        // Offline, that somebody once backported it is the only sign of a request.
        change.requested = change.requested || !requests_.known;
      }
      if (change.requested) change.state = moot ? State::excluded : State::owed;
    }
    const auto open = requests_.open_pulls.find(at);
    if (open != requests_.open_pulls.end() && change.state != State::backported) {
      change.state = State::open;
      change.requested = true;
      change.open_pull = open->second;
      evidence.push_back(fmt::format("#{} is open", open->second));
    }
    if (landing.reverted_by) {
      change.reverted_on_source = source()[*landing.reverted_by].id();
      evidence.push_back(fmt::format("{} reverted {} in {}", status_.source,
                                     is_withdrawn ? "it" : "a part of it",
                                     source()[*landing.reverted_by].change.reference()));
    }
    change.evidence = evidence.empty() ? "no commit of the branch has its lines" : join(evidence, "; ");
    return change;
  }

  /// Whether a change only takes back one that the branch never had.
  [[nodiscard]] bool is_idle_revert(size_t at) const {
    const auto undone = source()[at].reverts;
    if (!undone || is_held(*undone) || source()[at].size > source()[*undone].size) return false;
    // Reverting a revert lands the first change again.
    const auto first = source()[*undone].reverts;
    return !first || is_held(*first);
  }

  [[nodiscard]] std::string next_command(const ChangeStatus& change) const {
    if (change.open_pull && change.state == State::open)
      return fmt::format("gh pr view {}", *change.open_pull);
    if (!change.blocks()) return "";
    if (change.state == State::partial) {
      return fmt::format("git range-diff --creation-factor=100 {0}~..{0} {1}~..{1}",
                         change.change.commits.back().brief(), change.backports[0].brief());
    }
    return fmt::format("backhaul pick {} --to {}{}",
                       change.change.pr ? std::to_string(*change.change.pr) : change.change.reference(),
                       shell_quote(status_.name), requests_.known ? "" : " --local");
  }

  const git::Repository& repo_;
  const Divergence& divergence_;
  const policy::Policy& policy_;
  policy::Branch rules_;
  const Requests& requests_;
  BranchStatus& status_;
  Matcher matcher_;
  std::set<size_t> explained_;  ///< The branch's landings that hold or revert a change of the source.
};

}  // namespace

std::vector<ChangeStatus> BranchStatus::blockers() const {
  std::vector<ChangeStatus> found;
  std::copy_if(changes.begin(), changes.end(), std::back_inserter(found),
               [](const ChangeStatus& change) { return change.blocks(); });
  return found;
}

BranchStatus assess(const git::Repository& repo, const Divergence& divergence, const policy::Policy& policy,
                    const std::string& source, const std::string& branch, const Requests& requests) {
  BranchStatus status{
      .name = branch, .source = source, .tip = divergence.branch.tip, .warnings = divergence.warnings};
  Assessment assessment(repo, divergence, policy, requests, status);
  assessment.judge_changes();
  assessment.list_branch_only();
  return status;
}

}  // namespace backhaul::history
