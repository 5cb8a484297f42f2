#include "release/lines.hpp"

#include <cctype>

#include "git/line_diff.hpp"
#include "util/text.hpp"

namespace backhaul::release {
namespace {

constexpr long ordinary_letters = 8;
constexpr long telling_letters = 40;

using Text = std::vector<std::string_view>;

Weight weight_of(std::string_view text) {
  long letters = 0;
  for (const char c : text) letters += std::isalnum(static_cast<unsigned char>(c)) != 0 ? 1 : 0;
  return letters >= telling_letters    ? Weight::telling
         : letters >= ordinary_letters ? Weight::ordinary
                                       : Weight::trivial;
}

Hash with_sign(Hash hash, bool added) {
  return (hash & ~Hash{1}) | (added ? 1U : 0U);
}

/// The nearest line with text in one direction; empty at the file's edge.
std::string_view neighbour(const Text& text, long at, long step) {
  for (at += step; at >= 0 && at < std::ssize(text); at += step) {
    if (const auto line = trim(text[at]); !line.empty()) return line;
  }
  return "";
}

void sort_by_key(Lines& lines) {
  std::stable_sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.key < b.key; });
}

Lines without_moved(const Lines& lines) {
  Lines net;
  for (const auto run : distinct(lines)) {
    const size_t undone = std::min(run.size(), with_key(lines, opposite(run[0].key)).size());
    net.insert(net.end(), run.begin(), run.end() - static_cast<long>(undone));
  }
  return net;
}

}  // namespace

Hash hash_of(std::string_view text, Hash seed) {
  const Hash mixed = (seed ^ (seed >> 31U)) * 0x9e3779b97f4a7c15U + std::hash<std::string_view>()(text);
  return (mixed ^ (mixed >> 29U)) * 0xbf58476d1ce4e5b9U;
}

Lines lines_changed(Hash file, std::string_view before, std::string_view after,
                    const std::vector<Pattern>& ignored) {
  const Text old_text = split_lines(before);
  const Text new_text = split_lines(after);
  const auto hunks = before.empty() || after.empty()
                         ? std::vector<git::Hunk>{{{0, std::ssize(old_text)}, {0, std::ssize(new_text)}}}
                         : git::diff_lines(before, after);
  Lines lines;
  const auto take = [&](const Text& text, git::LineRange range, bool added) {
    for (long at = range.start; at < range.end; ++at) {
      const std::string_view line = trim(text[at]);
      const auto matches = [&](const Pattern& pattern) { return pattern.matches(text[at]); };
      if (line.empty() || std::any_of(ignored.begin(), ignored.end(), matches)) continue;
      const Hash id = hash_of(line, file);
      lines.push_back({with_sign(id, added), with_sign(hash_of(neighbour(text, at, -1), id), added),
                       with_sign(hash_of(neighbour(text, at, 1), ~id), added), weight_of(line)});
    }
  };
  for (const auto& hunk : hunks) {
    take(old_text, hunk.before, false);
    take(new_text, hunk.after, true);
  }
  sort_by_key(lines);
  Lines net = without_moved(lines);
  if (!net.empty()) return net;
  // Where a line stands is then all that the change says.
  for (auto& line : lines) line.key = with_sign(line.above ^ line.below, line.is_added());
  sort_by_key(lines);
  return lines;
}

Line token_line(Hash file, std::string_view fact, bool added) {
  const Hash id = hash_of(fact, ~file);
  return {with_sign(id, added), with_sign(hash_of("", id), added), with_sign(hash_of("", ~id), added),
          Weight::ordinary};
}

std::vector<std::span<const Line>> distinct(const Lines& lines) {
  std::vector<std::span<const Line>> runs;
  for (size_t start = 0, end = 0; start < lines.size(); start = end) {
    while (end < lines.size() && lines[end].key == lines[start].key) ++end;
    runs.emplace_back(lines.data() + start, end - start);
  }
  return runs;
}

std::span<const Line> with_key(const Lines& lines, Hash key) {
  const auto [first, last] = std::equal_range(lines.data(), lines.data() + lines.size(), Line{.key = key},
                                              [](const Line& a, const Line& b) { return a.key < b.key; });
  return {first, last};
}

void LineIndex::seal() {
  std::sort(postings_.begin(), postings_.end(), [](const Posting& a, const Posting& b) {
    return a.hash != b.hash ? a.hash < b.hash : a.change < b.change;
  });
  size_t kept = 0;
  for (const Posting& posting : postings_) {
    if (kept > 0 && postings_[kept - 1].hash == posting.hash && postings_[kept - 1].change == posting.change) {
      ++postings_[kept - 1].count;
    } else {
      postings_[kept++] = posting;
    }
  }
  postings_.resize(kept);
}

std::span<const LineIndex::Posting> LineIndex::find(Hash hash) const {
  const auto [first, last] =
      std::equal_range(postings_.data(), postings_.data() + postings_.size(), Posting{.hash = hash},
                       [](const Posting& a, const Posting& b) { return a.hash < b.hash; });
  return {first, last};
}

}  // namespace backhaul::release
