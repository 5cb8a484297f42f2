#include <gtest/gtest.h>

#include "steps/generate.hpp"
#include "steps/verify.hpp"

namespace backhaul::steps {

TEST(Verify, NoStepPassesAfterOneThatRanAndIsNoProof) {
  using enum StepStatus;
  const struct {
    StepResult earlier;
    StepStatus own;
    StepStatus counted;
  } cases[] = {
      {{.status = passed, .tree = "1"}, passed, passed},
      {{.status = skipped}, passed, passed},
      {{.status = deferred}, passed, passed},  // It never ran, so it left nothing.
      {{.status = deferred, .tree = "1"}, passed, deferred},
      {{.status = deferred, .tree = "1"}, failed, failed},
  };
  for (const auto& one : cases)
    EXPECT_EQ(counted_after({one.earlier}, {.status = one.own}).status, one.counted) << &one - cases;
}

TEST(Generate, RunsForItsInputsAndOutputs) {
  const struct {
    Globs inputs;
    Strings changed;
    bool runs;
  } cases[] = {
      {{}, {"README"}, true},
      {{Glob("spec/")}, {"README", "spec/a.txt"}, true},
      {{Glob("spec/")}, {"gen/a.c"}, true},
      {{Glob("spec/")}, {"README"}, false},
      {{Glob("spec/")}, {}, false},
  };
  for (const auto& one : cases)
    EXPECT_EQ(is_triggered({.inputs = one.inputs, .outputs = {Glob("gen/")}}, one.changed), one.runs)
        << &one - cases;
}

}  // namespace backhaul::steps
