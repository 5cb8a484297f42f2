#include "release/gate.hpp"

#include <gtest/gtest.h>

namespace backhaul::release {
namespace {

using history::State;
using CheckState = forge::Check::State;

git::Oid commit_numbered(long number) {
  return git::Oid(std::string(40, static_cast<char>('0' + number)));
}

history::ChangeStatus blocker(long number, State state, bool has_markers = false) {
  return {.change = {number, {commit_numbered(number)}}, .state = state, .has_markers = has_markers};
}

std::vector<long> numbers_of(const Blockers& blockers) {
  std::vector<long> numbers;
  for (const auto& one : blockers) numbers.push_back(one.change.pr.value());
  return numbers;
}

TEST(Gate, ReadsWhatATagSaysOfItself) {
  const std::string head = "type commit\ntag v1\ntagger A 7 <a@example.com> 1700 -0500\n\nlib 1\n";
  const struct {
    const char* name;
    std::string object;
    bool passed_gate;
    std::optional<int64_t> time;
  } cases[] = {
      {"a person's", head, false, 1700},
      {"backhaul's", head + "\n" + gate_trailer(commit_numbered(1)), true, 1700},
      {"moved, with its old message", head + "\n" + gate_trailer(commit_numbered(2)), false, 1700},
      {"a tagger only in the message", "tag v1\n\ntagger A <a@example.com> 1 +0000\n", false, std::nullopt},
  };
  for (const auto& one : cases) {
    const Annotation read = read_annotation(one.object, commit_numbered(1));
    EXPECT_EQ(read.passed_gate, one.passed_gate) << one.name;
    EXPECT_EQ(read.time, one.time) << one.name;
  }
}

TEST(Gate, AMilestoneWaivesOnlyWhatIsMissing) {
  const Blockers all{blocker(1, State::owed), blocker(2, State::open), blocker(3, State::partial),
                     blocker(4, State::partial, true), blocker(5, State::not_checked)};
  const struct {
    Blockers of_milestone;
    std::vector<long> expected;
  } cases[] = {{{}, {4, 5}}, {{all[1]}, {2, 4, 5}}, {{all[3]}, {4, 5}}};
  for (const auto& one : cases)
    EXPECT_EQ(numbers_of(narrowed_to_milestone(all, one.of_milestone)), one.expected);
}

TEST(Gate, ATagWaitsForWhatWasDueWhenItWasMade) {
  // They were merged at 10 times their number, and nobody knows when 4 was.
  const Blockers all{blocker(1, State::partial, true), blocker(2, State::owed), blocker(3, State::open),
                     blocker(4, State::owed)};
  const auto merged_at = [](const Change& change) {
    return change.pr == 4 ? std::nullopt : std::optional<int64_t>(*change.pr * 10);
  };
  const struct {
    const char* name;
    Annotation tag;
    std::vector<long> expected;
  } cases[] = {
      {"lightweight", {}, {1, 2, 3, 4}},
      {"after all", {false, 99}, {1, 2, 3, 4}},
      {"in the second of a merge", {false, 20}, {1, 2, 4}},
      {"before all", {false, 5}, {1, 4}},
      {"it passed the gate", {true, 99}, {1}},
  };
  for (const auto& one : cases)
    EXPECT_EQ(numbers_of(due_at_tag(all, one.tag, merged_at)), one.expected) << one.name;
}

TEST(Gate, TellsWhichChecksDecide) {
  const auto check = [](long id, const char* name, CheckState state, const std::string& run = "1") {
    return forge::Check{id, name, state, "", "https://example.com/actions/runs/" + run + "/job/9"};
  };
  using enum forge::Check::State;
  const struct {
    const char* name;
    std::vector<forge::Check> checks;
    std::vector<long> expected;
  } cases[] = {
      {"skipped and neutral", {check(1, "a", skipped), check(2, "b", neutral)}, {}},
      {"backhaul's", {check(1, "backhaul", failure), check(2, "Backport / backport (push)", running)}, {}},
      {"a name that starts alike", {check(1, "backport-tests", failure)}, {1}},
      {"its job, and an earlier attempt", {check(1, "ship", running, "7"), check(2, "ship", failure)}, {}},
      {"another job of its run", {check(1, "ship", running, "7"), check(2, "test", failure, "7")}, {2}},
      {"another run", {check(1, "test", running, "70")}, {1}},
      {"two workflows, one name", {check(1, "test", success), check(2, "test", failure, "2")}, {1, 2}},
      {"cancelled", {check(1, "test", skipped), check(2, "test", cancelled)}, {2}},
      {"cancelled and run again", {check(1, "test", cancelled), check(2, "test", success)}, {2}},
  };
  for (const auto& one : cases) {
    std::vector<long> ids;
    for (const auto& deciding : deciding_checks(one.checks, {"7"})) ids.push_back(deciding.id);
    EXPECT_EQ(ids, one.expected) << one.name;
  }
}

}  // namespace
}  // namespace backhaul::release
