#pragma once

#include <gtest/gtest.h>

#include "textmerge/infer.hpp"

namespace backhaul::textmerge {

inline void expect_merge(const Versions& versions, const std::string& merged, const std::string& rule,
                         const Evidence& evidence = {}) {
  const Inference inference = infer(versions, evidence);
  EXPECT_EQ(inference.merged, merged) << inference.refusal;
  ASSERT_EQ(inference.resolved.size(), 1U) << merged;
  Strings names;
  for (const Rule used : inference.rules) names.push_back(rule_name(used));
  EXPECT_EQ(join(names, "+"), rule) << merged;
}

inline void expect_refusal(const Versions& versions, const std::string& reason,
                           const Evidence& evidence = {}) {
  const Inference inference = infer(versions, evidence);
  EXPECT_EQ(inference.merged, std::nullopt);
  EXPECT_TRUE(contains(inference.refusal, reason)) << inference.refusal << "\nfor\n" << versions.source;
}

}  // namespace backhaul::textmerge
