#include <fmt/format.h>

#include "cases/report.hpp"
#include "syntax/words.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::cases {
namespace {

/// Subtests come before the line of the test that holds them, and are indented further.
class TapReader {
public:
  void read(std::string_view line) {
    static const Pattern plan(R"((?i)^1\.\.(\d{1,9})\s*(#\s*skip)?)");
    static const Pattern point(R"(^(not )?ok(?:\s+(\d+)\b|\b)\s*(?:-(?:\s+|$))?(.*))");
    const std::string_view text = trim(line);
    const size_t depth = syntax::depth(line);
    if (text.empty() || read_diagnostics(text, depth)) return;
    if (text.starts_with("Bail out!"))
      reject_report(fmt::format("its tests gave up: {}", truncate(text, 200)));
    if (const auto found = point.find(text)) return add_point(*found, depth);
    const auto planned = depth == 0 ? plan.find(text) : std::nullopt;
    if (!planned) return note(text);
    // One file may hold the output of several programs.
    const long count = parse_number((*planned)[1]).value();
    planned_ = planned_.value_or(0) + count;
    if (count == 0 && !(*planned)[2].empty())
      cases_.push_back({.bare = "all tests", .status = CaseStatus::skipped});
    depths_.resize(cases_.size());
  }

  Cases finish() {
    if (!planned_) reject_report("it has no plan, such as `1..3`, so its tests may have stopped early");
    if (*planned_ != ran_)
      reject_report(fmt::format("it plans {} and has {}", counted(*planned_, "test"), ran_));
    return std::move(cases_);
  }

private:
  /// A block of YAML may hold anything, even a line that looks like a test.
  bool read_diagnostics(std::string_view text, size_t depth) {
    if (block_depth_ && depth < *block_depth_) block_depth_.reset();
    const bool opens = !block_depth_ && text == "---" && depth > 0;
    if (!opens && !block_depth_) return false;
    if (opens) {
      block_depth_ = depth;
    } else if (text == "..." && depth == block_depth_) {
      block_depth_.reset();
    } else {
      note(text);
    }
    return true;
  }

  void note(std::string_view text) {
    if (!cases_.empty() && cases_.back().status == CaseStatus::failed && !text.starts_with("# Subtest"))
      add_text(cases_.back(), trim(text.substr(text.starts_with('#') ? 1 : 0)));
  }

  void add_point(const Pattern::Groups& point, size_t depth) {
    static const Pattern directive(R"((?i)(?:^|\s)#\s*(?:(skip|todo)|time=|in \d+ ?m?s))");
    std::string_view description = point[3];
    Case one{.status = point[1].empty() ? CaseStatus::passed : CaseStatus::failed};
    if (const auto found = directive.find(description)) {
      const std::string word = lower((*found)[1]);
      if (word == "todo" || (word == "skip" && one.status == CaseStatus::passed))
        one.status = CaseStatus::skipped;
      description = description.substr(0, (*found)[0].data() - description.data());
    }
    if (depth == 0) ++ran_;
    one.bare = replace_all(trim(description), "\\#", "#");
    if (one.bare.empty())
      one.bare = point[2].empty() ? fmt::format("test {}", ran_) : fmt::format("test {}", point[2]);
    adopt_subtests(one, depth);
    cases_.push_back(std::move(one));
    depths_.push_back(depth);
  }

  void adopt_subtests(Case& parent, size_t depth) {
    constexpr size_t longest_group = 500;
    size_t first = cases_.size();
    for (; first > 0 && depths_[first - 1] > depth; --first) {
      std::string& group = cases_[first - 1].group;
      if (group.size() > longest_group) reject_report("its subtests nest too deeply");
      group = fmt::format("{}{}{}", truncate(parent.bare, 100), group.empty() ? "" : ".", group);
    }
    sum_up(parent, std::span(cases_).subspan(first));
  }

  Cases cases_;
  std::vector<size_t> depths_;  ///< One for each case.
  std::optional<long> planned_;
  long ran_ = 0;
  std::optional<size_t> block_depth_;
};

}  // namespace

Cases read_tap(std::string_view text) {
  TapReader reader;
  for (const auto& line : split_lines(text)) reader.read(line);
  return reader.finish();
}

}  // namespace backhaul::cases
