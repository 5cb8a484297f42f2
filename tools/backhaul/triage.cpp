#include "backlog/triage.hpp"

#include <fmt/format.h>

#include "backport/branch_status.hpp"
#include "backport/plan.hpp"
#include "change_flags.hpp"
#include "commands.hpp"
#include "outcomes.hpp"
#include "release/exclude.hpp"
#include "report/escape.hpp"
#include "report/terminal.hpp"
#include "saved/pause.hpp"

namespace backhaul::cli {
namespace {

struct TriageFlags {
  std::string branch;
  bool unlabelled = false;
  bool dry_run = false;
  bool no_verify = false;
  bool no_steps = false;
};

/// What a person has decided so far, on any branch.
struct Decided {
  Results picks;
  Strings excluded;
  std::string last_reason;
};

/// Goes through one branch's changes with a person.
class Triage {
public:
  Triage(Invocation& invocation, const TriageFlags& flags, const std::string& branch, Decided& decided)
      : invocation_(invocation),
        options_{.targets = {branch}, .no_steps = flags.no_steps, .repair = false},
        branch_(branch),
        decided_(decided) {}

  /// Returns false if the person quit.
  bool run(bool unlabelled) {
    git::Clone& clone = invocation_.clone();
    auto status = backport::branch_status(clone, invocation_.policy(), invocation_.forge(), branch_);
    release::note_open_exclusions(clone, invocation_.policy(), invocation_.forge(), status);
    auto decisions = backlog::decisions_for(clone, status, unlabelled);
    std::erase_if(decisions, [&](const backlog::Decision& one) { return is_paused(one.change); });
    console_.note(decisions.empty()
                      ? fmt::format("nothing is left to decide for {}", branch_)
                      : "each preview shows only whether the change applies; it is not built or tested yet");
    for (size_t at = 0; at < decisions.size(); ++at) {
      const backlog::Decision& one = decisions[at];
      if (was_taken(one.change)) continue;
      const std::string heading =
          fmt::format("[{} of {}] {} {}", at + 1, decisions.size(), one.change.reference(), one.change.title);
      const report::Style style = console_.style();
      console_.print("\n" +
                     style.line(style.bold(report::one_line(heading)) +
                                report::one_line(fmt::format(", by {} ({})", one.author, one.why_listed))));
      try {
        if (!decide(one.change)) return false;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::refused) throw;
        console_.fail(error);
      }
    }
    return true;
  }

private:
  bool is_paused(const Change& change) {
    const auto pauses = saved::list_pauses(invocation_.repo());
    return std::any_of(pauses.begin(), pauses.end(), [&](const saved::PauseFolder& folder) {
      if (!fs::exists(folder.state())) return false;
      const Plan plan = saved::load_record(folder.path).plan;
      return plan.target.name == branch_ && is_among(change, plan.sources);
    });
  }

  /// Whether an earlier answer took it along as a prerequisite.
  [[nodiscard]] bool was_taken(const Change& change) const {
    return std::any_of(decided_.picks.begin(), decided_.picks.end(), [&](const Result& result) {
      return result.target == branch_ && result.can_proceed() && is_among(change, result.sources);
    });
  }

  bool decide(const Change& listed) {
    request::ChangeReader reader(invocation_.clone(), invocation_.forge());
    const Changes changes = reader.read({reader.word_for(listed)}, {branch_});
    Result trial = result_of(invocation_.pipeline(options_).try_out(plan(changes)));
    trial.reproduce.clear();
    has_prerequisites_ = !trial.prerequisites.empty();
    console_.print(report::terminal_report(trial, console_.style()));

    const Strings answers = answers_for(trial);
    Strings letters;
    for (const auto& answer : answers) letters.push_back(answer.substr(0, 1));
    const std::string question =
        fmt::format("{} or {}? [{}] ", join({answers.begin(), answers.end() - 1}, ", "), answers.back(),
                    join(letters, "/"));
    while (true) {
      const std::string typed = lower(console_.ask(question));
      if (typed.empty() && Console::input_has_ended()) return false;
      if (!has(letters, typed) && !has(answers, typed)) continue;
      if (typed[0] == 'q') return false;
      if (act(typed[0], changes)) return true;
    }
  }

  Strings answers_for(const Result& trial) {
    Strings answers{trial.status == Status::conflict ? "settle" : "pick"};
    if (!invocation_.policy().repair.command.empty() && !options_.no_steps) answers.emplace_back("repair");
    if (!trial.prerequisites.empty()) answers.emplace_back("with prerequisites");
    append(answers, {"diff", "exclude", "next", "quit"});
    return answers;
  }

  /// Returns whether that ends the question.
  bool act(char answer, const Changes& changes) {
    if (answer == 'd') {
      show_diff(changes);
      return false;
    }
    if (answer == 'e') return exclude(changes);
    if (answer != 'n' && pick(answer, changes)) return true;
    if (answer == 'n' && !invocation_.settings().dry_run)
      backlog::put_off(invocation_.repo(), branch_, changes.at(0));
    return answer == 'n';
  }

  /// Returns false if it failed, and so leaves something to decide.
  bool pick(char answer, const Changes& changes) {
    Options options = options_;
    options.repair = answer == 'r';
    options.pause = answer == 's' ? Pause::always : Pause::never;
    if (answer == 'w') options.prerequisites = Prerequisites::include;
    // A search that has just found nothing is not worth the wait again.
    if (!has_prerequisites_) options.prerequisites = Prerequisites::ignore;
    const Result result = invocation_.pipeline(options).run({start(plan(changes))}).at(0);
    console_.print(report::terminal_report(result, console_.style()));
    if (result.needs_person() && result.worktree.empty() && !result.pull_request) return false;
    decided_.picks.push_back(result);
    return true;
  }

  bool exclude(const Changes& changes) {
    std::string& last = decided_.last_reason;
    const std::string typed =
        console_.ask(fmt::format("Why does the branch do without it? ({}nothing to go back) ",
                                 last.empty() ? "" : fmt::format("= for '{}', ", report::one_line(last))));
    const std::string reason = typed == "=" ? last : typed;
    if (reason.empty()) return false;
    last = reason;
    auto pipeline = invocation_.pipeline_in_one_repository(options_);
    const Result result = release::run_exclude(invocation_.clone(), invocation_.policy(), invocation_.forge(),
                                               pipeline, changes, reason);
    const std::string purpose = fmt::format("exclude {} from {}", changes.at(0).reference(), branch_);
    if (finish(invocation_, {report::proposal_outcome(result, purpose)}) != 0) return false;
    decided_.excluded.push_back(changes.at(0).reference());
    return true;
  }

  void show_diff(const Changes& changes) {
    for (const auto& commit : commits_of(changes)) {
      console_.print(report::log_safe(invocation_.repo().run(
          {{"show", "--no-color", "--no-ext-diff", "--first-parent", "--stat", "--patch", commit.hex()}})));
    }
  }

  Plan plan(const Changes& changes) {
    return backport::plan_backport(invocation_.clone().origin(), invocation_.policy(),
                                   {invocation_.policy().target(branch_)}, changes);
  }

  Invocation& invocation_;
  Console& console_ = invocation_.console();
  Options options_;
  std::string branch_;
  Decided& decided_;
  bool has_prerequisites_ = false;  ///< Of the change in question.
};

void list_paused(Invocation& invocation) {
  for (const auto& folder : saved::list_pauses(invocation.repo())) {
    invocation.console().print(invocation.console().style().message(
        "paused: ", fmt::format("settle it in {}, then run `backhaul continue {}`",
                                folder.worktree().string(), shell_quote(folder.branch()))));
  }
}

int run_triage(Invocation& invocation, const TriageFlags& flags) {
  if (!Console::is_interactive() || invocation.console().wants_json()) {
    throw Error(ErrorKind::usage, "`triage` asks questions, so it needs a terminal and has no JSON",
                "In a script, use `status --json`, `pick` and `exclude`.");
  }
  invocation.settings().dry_run = flags.dry_run;
  invocation.settings().no_verify = flags.no_verify;
  const Strings named = flags.branch.empty() ? Strings() : expand_targets(invocation, {flags.branch});
  const Strings branches = backport::chosen_targets(invocation.clone().origin(), invocation.policy(), named);
  list_paused(invocation);
  Decided decided;
  for (const auto& branch : branches) {
    if (!Triage(invocation, flags, branch, decided).run(flags.unlabelled)) break;
  }
  Console& console = invocation.console();
  if (!decided.picks.empty()) console.print(report::terminal_summary(decided.picks, console.style()));
  if (!decided.excluded.empty())
    console.print(fmt::format("Proposed for exclusion: {}\n", summarise(decided.excluded, 30)));
  if (!decided.picks.empty()) list_paused(invocation);
  if (flags.dry_run) invocation.end_report({});
  return 0;
}

}  // namespace

Command triage_command() {
  const auto flags = std::make_shared<TriageFlags>();
  return {
      "triage",
      "Go through the changes that a branch still needs, and decide on each",
      "backhaul triage 1.x",
      {{"BRANCH", "", "The branch, or a pattern; every active one if there is none", &flags->branch},
       {"--unlabelled", "", "Also offer unlabelled changes that look like fixes to code that the branch has",
        &flags->unlabelled},
       dry_run_flag(flags->dry_run),
       no_verify_flag(flags->no_verify),
       no_steps_flag(flags->no_steps)},
      [flags](Invocation& invocation) { return run_triage(invocation, *flags); }};
}

}  // namespace backhaul::cli
