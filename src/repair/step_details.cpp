#include "repair/step_details.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"

namespace backhaul::repair {
namespace {

using report::md_block;
using report::md_code;

void add_cases(Sections& sections, const StepResult& step) {
  const auto add = [&](const std::string& opening, bool (TestCase::*is_one)() const, size_t longest_message) {
    TestCases cases;
    std::ranges::copy_if(step.cases, std::back_inserter(cases), is_one);
    add_section(sections, opening, cases, &TestCase::name, [&](const TestCase& one) {
      return fmt::format("- {}{}\n{}", md_code(truncate(one.name, 500)),
                         one.is_own ? ", which is one of the change's tests" : "",
                         one.message.empty() ? "" : md_block(one.message, "text", longest_message));
    });
  };
  add("### Tests to fix\n\nEach has to run and pass. A result in which one is skipped or gone is refused.",
      &TestCase::is_new_failure, 2000);
  add("### Tests that fail without the change too\n\nLeave them alone. They do not count against your "
      "result.",
      &TestCase::is_old_failure, 200);
  add("### Flaky tests\n\nThey both passed and failed on the same files. Leave them alone too.",
      &TestCase::is_flaky, 200);
}

/// The files that the backport adds or edits, under the names that they have in the checkout.
Strings files_in_backport(const pick::Context& context, const Composition& work) {
  const git::Objects& objects = context.repo.objects();
  const git::Oid files = work.conflicts.empty() ? objects.tree_of(work.head) : work.marked_tree;
  Strings paths;
  for (const auto& change : objects.diff(objects.tree_of(context.base), files)) {
    if (change.after) paths.push_back(change.path);
  }
  return paths;
}

/// What a step finds in its environment, as commands for any shell.
std::string variables_of(const pick::Context& context, const Strings& tests) {
  std::string script = fmt::format(
      "export BACKHAUL_TARGET={} BACKHAUL_CACHE=\"${{BACKHAUL_CACHE:-$(mktemp -d)}}\"\n"
      "export BACKHAUL_REPORTS=\"$(mktemp -d)\" BACKHAUL_CHANGED_FILES=\"$(mktemp)\"\n"
      "{{ git diff -z --name-only --no-renames --diff-filter=d {} --; git ls-files -z --others "
      "--exclude-standard; }} |\n  tr '\\0' '\\n' >\"$BACKHAUL_CHANGED_FILES\"\n",
      shell_quote(context.branch.name), context.base.hex());
  if (!tests.empty()) {
    Strings quoted;
    std::ranges::transform(tests, std::back_inserter(quoted), shell_quote);
    script += fmt::format(
        "export BACKHAUL_CHANGED_TESTS=\"$(mktemp)\"\nprintf '%s\\n' {} >\"$BACKHAUL_CHANGED_TESTS\"\n",
        join(quoted, " "));
  }
  return script;
}

/// The step's command in a shell of its own, so that its `cd`, `exit` and variables end with it.
std::string in_own_shell(const pick::Context& context, const policy::Step& step) {
  std::string script;
  for (const auto* variables : {&context.branch.env, &step.env}) {
    for (const auto& [name, value] : *variables)
      script += shell_quote(fmt::format("{}={}", name, value)) + " ";
  }
  std::string end = "STEP";
  while (contains(step.run, end)) end += "_";
  return fmt::format("{}bash -e -o pipefail -c \"$(cat <<'{}'\n{}\n{}\n)\"\n",
                     script.empty() ? "" : "env " + script, end, trim(step.run), end);
}

void add_commands(Sections& sections, const pick::Context& context, const Situation& situation) {
  const Strings changed = files_in_backport(context, situation.work);
  const auto tests_of = [&](const policy::Step& step) {
    Strings tests = changed;
    std::erase_if(tests, [&](const std::string& path) { return !step.has_test(path); });
    return tests;
  };
  std::vector<policy::Step> steps;
  if (situation.failure && situation.failure->kind == StepKind::format) steps = context.branch.steps.format;
  append(steps, context.branch.steps.verify);
  std::erase_if(steps, [&](const policy::Step& step) {
    return step.run.empty() || (!step.tests.empty() && tests_of(step).empty());
  });
  if (steps.empty()) {
    return sections.push_back(
        {"\n## Steps\n\nThe policy has no command that tests the result, so check it with extra care.\n"});
  }
  add_section(
      sections,
      "## Steps\n\nbackhaul runs these on your result, in this order, from the root of a fresh checkout, and "
      "they must pass. Run them yourself first if you can: each block works as it is. A step's test reports "
      "are then in `$BACKHAUL_REPORTS`.",
      steps, &policy::Step::name,
      [&](const policy::Step& step) {
        return fmt::format("{}{}:\n\n{}\n", md_code(step.name), step.gpu ? ", which needs a GPU" : "",
                           md_block(variables_of(context, tests_of(step)) + in_own_shell(context, step), "sh",
                                    max_brief_bytes));
      },
      {.weight = 3, .can_cut = false});
}

}  // namespace

std::string listed_globs(const Globs& globs) {
  Strings names;
  for (const auto& glob : globs) names.push_back(md_code(truncate(glob.text(), 100)));
  return summarise(names, 20);
}

void add_failures(Sections& sections, const pick::Context& context, const Situation& situation) {
  if (situation.attempt > 1) {
    sections.push_back(
        {fmt::format("\nThis is attempt {} of {}.\n", situation.attempt, context.policy.repair.attempts)});
  }
  if (situation.refusal) {
    sections.push_back({fmt::format("\n## The last attempt\n\nIt was not accepted: {}.\n",
                                    truncate(situation.refusal->detail, 1000))});
  }
  if (const auto& step = situation.failure) {
    sections.push_back({fmt::format(
        "\n## The failure\n\nThe {} step {} fails on the files as they are now: {}.\n",
        step_kind_name(step->kind), md_code(truncate(step->name, 200)), truncate(step->detail, 1000))});
    if (!step->tail.empty())
      sections.push_back({"\nThe end of its output:\n\n" + md_block(step->tail, "text", 6000)});
    add_cases(sections, *step);
  }
  if (!situation.explanations.empty()) {
    sections.push_back({"\n## Earlier attempts\n\nTheir edits are in the files. They said:\n\n" +
                        md_block(join(situation.explanations, "\n\n"), "text", 6000)});
  }
}

void add_steps(Sections& sections, const pick::Context& context, const Situation& situation) {
  if (!situation.toolkit.empty()) {
    sections.push_back({fmt::format(
        "\n## Toolkit\n\nThe target is built with CUDA {}. Use nothing that a later toolkit added.\n",
        situation.toolkit)});
  }
  add_section(sections, "## Generated files\n\nDo not edit these by hand. Edit what they are made from.",
              context.branch.steps.generate, &policy::Step::name, [&](const policy::Step& step) {
                return step.run.empty()
                           ? fmt::format(
                                 "- {}: their generator cannot run here, so settle a conflict in them "
                                 "as it would.\n",
                                 listed_globs(step.outputs))
                           : fmt::format("- {}: backhaul makes them again afterwards, with {}.\n",
                                         listed_globs(step.outputs), md_code(truncate(step.run, 500)));
              });
  add_commands(sections, context, situation);
}

}  // namespace backhaul::repair
