#include "pipeline/pending.hpp"

#include <fmt/format.h>

#include "github/issues.hpp"
#include "history/claims.hpp"
#include "history/status.hpp"
#include "model/marker.hpp"
#include "pipeline/existing.hpp"
#include "publish/status_comment.hpp"
#include "report/markdown.hpp"

namespace backhaul::pipeline {
namespace {

/// A merged pull request as the list of issues shows it, which is the one list that can be asked for a label.
struct Outline {
  PullRequest pull;  ///< Only its number, backport labels and count of comments.
  int64_t merged_at = 0;
};

std::map<long, Outline> labelled_outlines(Session& session, const Strings& targets) {
  std::map<long, Outline> outlines;
  const auto is_served = [&](const std::string& target) {
    return (targets.empty() || has(targets, target)) && session.origin().tip(target) &&
           session.policy().branch(target).state != policy::State::retired;
  };
  for (const auto& label : github::list_labels(session.github())) {
    const Strings asked = labelled_targets(session, {.labels = {label}});
    if (std::none_of(asked.begin(), asked.end(), is_served)) continue;
    for (const auto& listed : github::pulls_with_label(session.github(), label)) {
      if (listed.merged_at == 0) continue;
      const Outline outline{{.number = listed.number, .comments = listed.comments}, listed.merged_at};
      outlines.emplace(listed.number, outline).first->second.pull.labels.push_back(label);
    }
  }
  return outlines;
}

bool is_outdated(Session& session, const PullRequest& backport, bool refresh) {
  if (!is_untouched(backport) ||
      !equal_ignoring_case(backport.head_repository, session.destination_repository()))
    return false;
  const Marker marker = *read_marker(backport.body);
  return marker.command == "pick" && (refresh || marker.unfinished) &&
         marker.base != session.origin().tip(backport.base).value_or(git::Oid()).hex();
}

/// What backhaul's comment on a pull request says about a target.
std::string said_about(Session& session, const Outline& outline, const std::string& target) {
  std::string said;
  for (const auto& comment : session.comments(outline.pull)) {
    if (publish::is_status_comment(comment.body)) said += publish::read_sections(comment.body)[target];
  }
  return said;
}

/// What one target has and has been offered. It is read once, so that a change which is done costs no
/// request.
class Ledger {
public:
  Ledger(Session& session, std::string target)
      : session_(session), target_(std::move(target)), settled_(settled_pulls(session, target_)) {
    for (const auto& backport : trusted_open_pulls(session, target_)) {
      for (const long number : history::claimed_pulls(backport)) open_.emplace(number, backport);
      if (read_marker(backport.body)) newest_ = std::max(newest_, backport.number);
    }
  }

  [[nodiscard]] const PullRequest* open_backport(long number) const {
    const auto found = open_.find(number);
    return found == open_.end() ? nullptr : &found->second;
  }

  /// Whether an interrupted run may have left the backport without its metadata, or its source untold.
  [[nodiscard]] bool may_be_unfinished(const Outline& outline, const PullRequest& backport) const {
    const auto marker = read_marker(backport.body);
    if (!marker) return false;
    if (outline.pull.comments == 0 || marker->auto_merge || marker->needs_metadata) return true;
    // Reading comments takes a request, which is spent on the one backport that a run can have stopped at.
    return backport.number == newest_ && !contains(said_about(session_, outline, target_), backport.url);
  }

  [[nodiscard]] bool is_settled(long number) const { return settled_.contains(number); }

  /// Whether it landed before the branches parted, or `backhaul status` calls it backported. People adapt
  /// what they backport by hand, so picking it again would conflict rather than come out empty.
  bool is_in_history(const Outline& outline) {
    if (!std::exchange(is_read_, true)) read_history();
    const auto found = backported_.find(outline.pull.number);
    return found == backported_.end() ? outline.merged_at < parted_at_ : found->second;
  }

private:
  void read_history() {
    git::Origin& origin = session_.origin();
    const std::string source = session_.source_branch();
    const git::Oids tips{origin.fetch_branch(source), origin.fetch_branch(target_)};
    const auto fork = origin.connect(tips);
    if (!fork) return;
    constexpr int64_t day = 86400;  // For wrong clocks.
    parted_at_ = session_.objects().commit(*fork).commit_time - day;
    const history::Divergence divergence = history::read_divergence(
        session_.repo(), origin, session_.policy().branch(target_), tips[0], tips[1]);
    const auto status = history::assess(session_.repo(), divergence, session_.policy(), source, target_, {});
    for (const auto& one : status.changes) {
      if (one.change.pr)
        backported_.emplace(*one.change.pr, true).first->second &= one.state == history::State::backported;
    }
  }

  Session& session_;
  std::string target_;
  std::set<long> settled_;
  std::map<long, PullRequest> open_;  ///< By source.
  long newest_ = 0;                   ///< Of backhaul's own open backports.
  bool is_read_ = false;
  int64_t parted_at_ = 0;
  std::map<long, bool> backported_;
};

Queue plan_owed(Session& session, const Options& options, const std::function<bool(const Outline&)>& is_due) {
  Queue queue;
  Strings served = options.targets;
  std::map<std::string, Ledger> ledgers;
  size_t open_count = 0;
  const auto is_owed = [&](const Outline& outline, const std::string& target) {
    if ((!options.targets.empty() && !has(options.targets, target)) ||
        !is_wanted(session, outline.pull, target))
      return false;
    add_once(served, target);
    Ledger& ledger = ledgers.try_emplace(target, session, target).first->second;
    const PullRequest* open = ledger.open_backport(outline.pull.number);
    if (open == nullptr)
      return !ledger.is_settled(outline.pull.number) && is_due(outline) && !ledger.is_in_history(outline);
    ++open_count;
    return ledger.may_be_unfinished(outline, *open) && !is_outdated(session, *open, options.refresh) &&
           is_due(outline);
  };
  for (const auto& entry : labelled_outlines(session, options.targets)) {
    Owed owed{entry.first, entry.second.merged_at, labelled_wishes(session, entry.second.pull)};
    std::erase_if(owed.wishes, [&](const Wish& wish) { return !is_owed(entry.second, wish.target); });
    if (!owed.wishes.empty()) queue.backlog.push_back(std::move(owed));
  }
  if (open_count > 0) session.progress().note(fmt::format("backports that are open already: {}", open_count));
  for (const auto& target : served) {
    for (const auto& backport : trusted_open_pulls(session, target)) {
      if (is_outdated(session, backport, options.refresh)) queue.outdated.push_back(backport);
    }
  }
  return queue;
}

}  // namespace

bool is_wanted(Session& session, const PullRequest& pull, const std::string& target) {
  const policy::Branch branch = session.policy().branch(target);
  const auto wishes = labelled_wishes(session, pull);
  const auto is_taken = [&](const Wish& wish) {
    return wish.target == target &&
           (branch.state == policy::State::active ||
            (branch.state == policy::State::frozen && wish.asked == Asked::explicitly));
  };
  const auto excludes = [&](const policy::Exclusion& exclusion) {
    return exclusion.change == std::to_string(pull.number) ||
           (exclusion.change.size() >= 7 && pull.merge_commit.starts_with(exclusion.change));
  };
  // An outline has no base yet.
  return std::any_of(wishes.begin(), wishes.end(), is_taken) &&
         std::none_of(branch.exclude.begin(), branch.exclude.end(), excludes) &&
         session.origin().tip(target) && target != session.source_branch() &&
         (pull.base.empty() || !why_labels_are_ignored(session, pull));
}

std::set<long> settled_pulls(Session& session, const std::string& target) {
  std::set<long> settled;
  github::Client& client = session.github();
  for (const auto& pull : github::list_pulls(client, "state=closed&base=" + github::url_encode(target))) {
    const bool believed = pull.merged || pull.by_insider ||
                          equal_ignoring_case(pull.head_repository, session.destination_repository());
    const auto marker = read_marker(pull.body);
    const bool merged_in_part = pull.merged && marker && !marker->unpicked.empty();
    if (!believed || merged_in_part) continue;
    for (const long number : history::claimed_pulls(pull)) settled.insert(number);
  }
  return settled;
}

Queue plan_pending(Session& session, const Options& options) {
  if (session.settings().local)
    throw Error(ErrorKind::usage, "--local cannot see labels", "Run --pending without it.");
  require_some_target(session, options.targets);
  return plan_owed(session, options, [](const auto&) { return true; });
}

Queue plan_retries(Session& session, const Options& options, const std::string& target) {
  Options narrowed = options;
  narrowed.targets = {target};
  narrowed.refresh = true;
  const auto was_held_up = [&](const Outline& outline) {
    return report::says_held_up(said_about(session, outline, target));
  };
  return plan_owed(session, narrowed, was_held_up);
}

}  // namespace backhaul::pipeline
