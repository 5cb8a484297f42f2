#include <gtest/gtest.h>

#include <map>
#include <random>

#include "syntax/words.hpp"
#include "textmerge/infer.hpp"

namespace backhaul::textmerge {
namespace {

/// Makes texts in which every word is unique, so that a word's fate in a merge can be told from the result.
class TextGenerator {
public:
  explicit TextGenerator(unsigned seed) : random_(seed) {}

  Strings base() {
    Strings lines(2 + random_() % 10);
    for (auto& each : lines) each = line();
    return lines;
  }

  Strings edited(Strings lines, bool rewords) {
    for (auto edits = 1 + random_() % 3; edits > 0 && !lines.empty(); --edits) {
      const auto at = lines.begin() + static_cast<long>(random_() % lines.size());
      const auto kind = random_() % (rewords ? 6 : 3);
      if (kind == 0) {
        lines.erase(at);
      } else if (kind == 1) {
        lines.insert(at + static_cast<long>(random_() % 2), line());
      } else if (kind == 2) {
        *at = line();
      } else if (kind == 3) {
        at->insert(0, "  ");
      } else if (const Pieces words = split_words(*at); !words.empty()) {
        const auto old = words[random_() % words.size()];
        at->replace(static_cast<size_t>(old.data() - at->data()), old.size(), word());
      }
    }
    return lines;
  }

private:
  std::string word() { return "w" + std::to_string(next_++); }
  std::string line() {
    return random_() % 8 == 0 ? "\n" : word() + " " + word() + " " + word() + " " + word() + "\n";
  }

  std::mt19937 random_;
  int next_ = 0;
};

Pieces filled_lines(std::string_view text) {
  Pieces lines = split_lines(text);
  std::erase_if(lines, is_blank);
  return lines;
}

Pieces shared_in_order(Pieces pieces, const Pieces& other) {
  std::erase_if(pieces, [&](auto piece) { return !has(other, piece); });
  return pieces;
}

/// The result has just what a side added or both kept, once, and in each side's order.
void check_merges(bool rewords, Pieces (*cut)(std::string_view)) {
  int merged = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    TextGenerator generator(seed);
    const Strings lines = generator.base();
    const Strings texts{join(lines, ""), join(generator.edited(lines, rewords), ""),
                        join(generator.edited(lines, rewords), "")};
    const Inference inference = infer({texts[0], texts[1], texts[2]});
    if (!inference.merged) continue;
    merged += inference.resolved.empty() ? 0 : 1;
    SCOPED_TRACE(join(texts, "---\n") + "gave\n" + *inference.merged);
    const Pieces base = cut(texts[0]);
    const Pieces target = cut(texts[1]);
    const Pieces source = cut(texts[2]);
    Pieces result = cut(*inference.merged);
    ASSERT_EQ(shared_in_order(result, target), shared_in_order(target, result));
    ASSERT_EQ(shared_in_order(result, source), shared_in_order(source, result));
    Pieces expected = shared_in_order(target, source);
    for (const auto& side : {target, source}) {
      std::copy_if(side.begin(), side.end(), std::back_inserter(expected),
                   [&](auto piece) { return !has(base, piece); });
    }
    std::sort(expected.begin(), expected.end());
    std::sort(result.begin(), result.end());
    ASSERT_EQ(result, expected);
  }
  EXPECT_GT(merged, 500) << "too few conflicts were settled to show anything";
}

TEST(InferProperties, LosesNoLineAndInventsNone) {
  check_merges(false, filled_lines);
}

TEST(InferProperties, LosesNoWordAndInventsNone) {
  check_merges(true, split_words);
}

TEST(InferProperties, MergesATenMegabyteFile) {
  std::string head;
  for (int line = 0; head.size() < 10'000'000; ++line)
    head += std::to_string(line) + std::string(200, 'x') + "\n";
  const Inference inference =
      infer({head + "a = 1\nb = 1\n", head + "a = 2\nb = 1\n", head + "a = 1\nb = 2\n"});
  EXPECT_TRUE(inference.merged == head + "a = 2\nb = 2\n");
}

TEST(InferProperties, RefusesOneHugeLine) {
  std::string middle;
  while (middle.size() < 10'000'000) middle += "a,b;";
  EXPECT_EQ(infer({"x " + middle + " x", "y " + middle + " x", "x " + middle + " z"}).merged, std::nullopt);
}

}  // namespace
}  // namespace backhaul::textmerge
