#include <gtest/gtest.h>

#include <random>

#include "targets.hpp"

namespace backhaul::fuzz {
namespace {

std::string mutated(std::string text, std::mt19937& random) {
  static const Strings splinters{
      "\n", "\r\n", " ",  "\t", ":",  "- ",   "{",    "}",    "[",  "]",    "\"",
      "'",  "&a ",  "*a", "<<", "\\", "\xff", {'\0'}, "null", "-1", "1e99", "99999999999999999999"};
  for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const size_t at = random() % text.size();
    const size_t length = 1 + random() % 12;
    switch (random() % 4) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.insert(at, splinters[random() % splinters.size()]);
        break;
      case 2:
        text.insert(at, text.substr(random() % text.size(), length));
        break;
      default:
        text[at] = static_cast<char>(random());
    }
  }
  return text;
}

// A quick, seeded pass over the targets that `tools/dev fuzz` explores at length.
TEST(Fuzz, NoMutationOfAnAcceptedInputBreaksAParser) {
  std::mt19937 random(1);
  for (const auto& target : all_targets()) {
    for (const auto& seed : target.seeds) {
      ASSERT_TRUE(target.run(seed)) << target.name << ": " << seed;
      for (int round = 0; round < 150; ++round) {
        const std::string input = mutated(seed, random);
        ASSERT_NO_THROW(target.run(input)) << target.name << ": " << testing::PrintToString(input);
      }
    }
  }
}

}  // namespace
}  // namespace backhaul::fuzz
