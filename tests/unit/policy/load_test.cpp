#include "policy/load.hpp"

#include <gtest/gtest.h>

#include "util/files.hpp"

namespace backhaul::policy {
namespace {

using namespace std::chrono_literals;

Policy loaded(const std::string& keys) {
  return parse("schema: 1\n" + keys, "policy.yml");
}

Policy with_every_key() {
  return parse(read_file(BACKHAUL_SOURCE_DIR "/tests/unit/policy/every_key.yml"), "every_key.yml");
}

template <typename Named>
Strings names_in(const std::vector<Named>& items) {
  Strings names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

TEST(PolicyLoad, ReadsTheTopLevel) {
  const Policy policy = with_every_key();
  EXPECT_EQ(policy.source, "develop");
  EXPECT_TRUE(policy.signoff);
  EXPECT_EQ(policy.support_window, 3);
  EXPECT_EQ(policy.targets_of("TO: rel/1"), Strings{"rel/1"});
  EXPECT_EQ(policy.targets_of("lts"), Strings{"12.10"});
  EXPECT_FALSE(policy.resolve.reuse || policy.resolve.infer);
  EXPECT_EQ(policy.resolve.command, "mend");
  EXPECT_EQ(policy.resolve.timeout, 45s);
  EXPECT_EQ(policy.repair.command, "agent");
  EXPECT_EQ(policy.repair.secrets, Strings{"MODEL_KEY"});
  EXPECT_EQ(policy.repair.attempts, 2);
  EXPECT_EQ(policy.repair.timeout, 5min);
  EXPECT_TRUE(any_matches(policy.repair.protect, "ci/run") && policy.repair.send_to_runners);
  EXPECT_EQ(policy.resolve.dependents, Dependents::join);
  EXPECT_EQ(policy.toolkits.roots, Strings{"/opt/toolkits"});
  EXPECT_TRUE(policy.toolkits.install);
  EXPECT_EQ(policy.toolkits.packages, (Strings{"cuda-nvcc", "python=3.12"}));
  const Component& component = policy.components.at(0);
  EXPECT_EQ(component.tag, "bindings-v{version}");
  EXPECT_EQ(component.files.at(0).path, "_version.py");
  EXPECT_EQ(component.files.at(0).count, 2);
  EXPECT_TRUE(component.files.at(0).optional);
  EXPECT_EQ(component.pins.at(0).pattern, "~={major}.{minor}");
  EXPECT_TRUE(any_matches(component.paths, "bindings/a.py"));
}

TEST(PolicyLoad, ReadsABranch) {
  const Branch branch = with_every_key().branch("12.10");
  EXPECT_EQ(branch.state, State::frozen);
  EXPECT_EQ(branch.ctk->file, "ci/versions.json");
  EXPECT_EQ(branch.ctk->key, "cuda.build.version");
  EXPECT_EQ(branch.env, (Environment{{"EMPTY", ""}, {"ENABLE_CUDA_13", "0"}}));
  EXPECT_EQ(branch.rule_for("core/a/b")->rule, Rule::skip);
  EXPECT_EQ(branch.rule_for("src/new/a")->to, "lib/old");
  EXPECT_TRUE(branch.keep_lines.at(0).pattern.matches("# generated with 12"));
  const MatrixEntry& entry = branch.matrix.at(0);
  EXPECT_EQ((Strings{entry.name, entry.ctk, entry.runtimes.at("python")}),
            (Strings{"oldest", "12.0", "3.10"}));
  EXPECT_EQ(entry.runner, (Strings{"linux", "gpu"}));
  EXPECT_EQ(entry.env.at("LOCAL"), "1");
  EXPECT_EQ(branch.exclude.at(0).change, "12");
  EXPECT_EQ(branch.exclude.at(0).reason, "needs CUDA 13");
  EXPECT_EQ(branch.lines.at("bindings"), "12.10");
  EXPECT_TRUE(branch.steps.generate.empty() && branch.steps.format.empty() && branch.steps.api.empty());
  EXPECT_EQ(names_in(branch.steps.verify), Strings{"make old"});
}

TEST(PolicyLoad, ReadsSteps) {
  const Steps steps = with_every_key().branch("unlisted").steps;
  const Step& generator = steps.generate.at(0);
  EXPECT_EQ(generator.run, "gen");
  EXPECT_TRUE(any_matches(generator.inputs, "specs/a") && any_matches(generator.outputs, "out/a"));
  EXPECT_EQ(generator.env.at("A"), "b");
  EXPECT_TRUE(generator.gpu && !generator.toolkit);
  EXPECT_EQ(generator.timeout, 90s);
  EXPECT_TRUE(steps.format.at(0).toolkit);
  EXPECT_TRUE(steps.api.at(0).symbol.matches("def f"));
  EXPECT_EQ(steps.verify.at(0).timeout, 90min);
  EXPECT_EQ(steps.verify.at(1).workflow, "gpu.yml");
  EXPECT_EQ(steps.verify.at(1).with.at("commit"), "{head}");
  EXPECT_EQ(steps.verify.at(2).check, "All jobs");
  EXPECT_EQ(steps.verify.at(2).comment, "/ok to test {head}");
}

TEST(PolicyLoad, ReadsPullRequestOptions) {
  const PullRequestOptions options = with_every_key().pull_request;
  EXPECT_EQ((Strings{options.branch, options.title, options.body}),
            (Strings{"bp/{target}/{pr}", "{title} ({target})", "{description} {issues} {author}"}));
  EXPECT_EQ((Strings{options.fork, options.review_label, options.allow_api_removal_label}),
            (Strings{"mine", "look", "breaking"}));
  EXPECT_EQ((std::vector{options.labels, options.assignees, options.reviewers, options.team_reviewers}),
            (std::vector<Strings>{{"backport"}, {"maintainer"}, {"reviewer"}, {"releases"}}));
  EXPECT_TRUE(options.draft && options.copy_past_reviewers && options.assign_author &&
              options.request_author);
  EXPECT_FALSE(options.copy_assignees || options.copy_reviewers || options.copy_milestone);
  EXPECT_TRUE(options.copy_labels->matches("Area/build") && !options.copy_labels->matches("bug"));
  EXPECT_EQ(options.auto_merge, AutoMerge::squash);
  EXPECT_TRUE(options.on_conflict == Fallback::draft && options.on_failure == Fallback::draft);
  EXPECT_EQ(options.require, (Strings{"test", "ci"}));
}

TEST(PolicyLoad, ABranchWithNoBodyHasThePolicysSteps) {
  const Policy policy = loaded("branches:\n  12.9.x:\n  old: {verify: }\nverify: make\nformat: tidy");
  EXPECT_EQ(names_in(policy.branches), (Strings{"12.9.x", "old"}));
  for (const auto& branch : policy.branches) {
    EXPECT_TRUE(branch.steps.verify.at(0).toolkit);
    EXPECT_FALSE(branch.steps.format.at(0).toolkit);
  }
}

TEST(PolicyLoad, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  const Policy policy = loaded(
      "x-a: &a {ctk: 12.9, state: frozen}\nx-b: &b {ctk: 13.0, labels: lts}\n"
      "branches:\n  one:\n    state: retired\n    <<: [*a, *b]\n  two: *b");
  EXPECT_EQ(policy.branch("one").state, State::retired);
  EXPECT_EQ(policy.branch("one").ctk->version, "12.9");
  EXPECT_EQ(policy.branch("two").ctk->version, "13.0");
  EXPECT_EQ(policy.targets_of("lts"), (Strings{"one", "two"}));
}

TEST(PolicyLoad, SwitchesThingsOff) {
  for (const std::string off : {"false", "no", "Off"}) {
    const auto options =
        loaded(replace_all("pull_request: {copy_labels: OFF, auto_merge: OFF}", "OFF", off)).pull_request;
    EXPECT_FALSE(options.copy_labels);
    EXPECT_EQ(options.auto_merge, AutoMerge::off);
  }
  for (const std::string on : {"true", "YES", "on"}) EXPECT_TRUE(loaded("signoff: " + on).signoff);
  EXPECT_EQ(loaded("").targets_of("Backport rel"), Strings{"rel"});
  EXPECT_TRUE(loaded("label_pattern: ''").targets_of("backport rel").empty());
}

TEST(PolicyLoad, ReadsWhatWasMeant) {
  const Policy policy = loaded(
      "label_pattern: >\n  ^to (.+)$\napi:\n  match: 'a[,] b'\n  symbol: |\n    ^def (.+)\n"
      "verify: {workflow: .github/workflows/gpu.yml}");
  EXPECT_EQ(policy.targets_of("to rel"), Strings{"rel"});
  EXPECT_EQ(policy.targets_of("Backport-Queued rel"), Strings{"rel"});
  EXPECT_TRUE(policy.steps.api.at(0).match.matches("a, b"));
  EXPECT_TRUE(policy.steps.api.at(0).symbol.matches("def f"));
  EXPECT_EQ(policy.steps.verify.at(0).workflow, "gpu.yml");
}

TEST(PolicyLoad, DerivesNamesThatAreUnique) {
  const Policy policy = loaded(
      "verify: [make, {run: x, name: make-2}, make, {check: All jobs}, \"a\\nb\"]\ngenerate: {outputs: out}\n"
      "branches: {rel: {matrix: [{runner: [self-hosted, a/b], ctk: 12.9, python: 3.10}, {}, {}]}}");
  EXPECT_EQ(names_in(policy.steps.verify), (Strings{"make", "make-2", "make-3", "All jobs", "a"}));
  EXPECT_EQ(names_in(policy.steps.generate), Strings{"generate"});
  EXPECT_EQ(names_in(policy.branch("rel").matrix),
            (Strings{"self-hosted-a-b-cuda12.9-py3.10", "default", "default-2"}));
}

TEST(PolicyLoad, ReadsTheSameHoweverItWasSaved) {
  const std::string clean =
      "schema: 1\nbranches:\n  rel:\n    labels: \"lts\"\nverify:\n  - run: |\n      make\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16.append({letter, '\0'});
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"), utf16,
        "---\n" + clean + "...\n", clean + "---\n",
        std::string(R"({"schema":1,"branches":{"rel":{"labels":["lts"]}},"verify":["make\n"]})")}) {
    const Policy policy = parse(text, "policy.yml");
    EXPECT_EQ(policy.targets_of("lts"), Strings{"rel"}) << text;
    EXPECT_EQ(policy.steps.verify.at(0).run, "make\n") << text;
  }
}

}  // namespace
}  // namespace backhaul::policy
