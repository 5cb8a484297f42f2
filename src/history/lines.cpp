#include "history/lines.hpp"

#include <numeric>
#include <unordered_map>

#include "git/line_diff.hpp"
#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace backhaul::history {
namespace {

constexpr long ordinary_letters = 8;
constexpr long telling_letters = 40;

bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

Weight weight_of(std::string_view text) {
  long letters = 0;
  for (size_t at = 0; at < text.size() && letters < telling_letters; ++at)
    letters += is_letter_or_digit(text[at]) ? 1 : 0;
  return letters >= telling_letters    ? Weight::telling
         : letters >= ordinary_letters ? Weight::ordinary
                                       : Weight::trivial;
}

Hash with_sign(Hash hash, bool added) {
  return (hash & ~Hash{1}) | (added ? 1U : 0U);
}

std::string_view line_at(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// The last line of `text` that is not blank; empty at a file's edge.
std::string_view last_written(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.rfind('\n') + 1));
}

std::string_view first_written(std::string_view text) {
  return trim(line_at(trim(text)));
}

/// How many bytes of whole lines two texts start with in common.
size_t common_start(std::string_view left, std::string_view right) {
  if (left == right) return left.size();
  size_t same = 0;
  for (const size_t step : {1024, 32, 1}) {
    while (same + step <= std::min(left.size(), right.size()) &&
           left.substr(same, step) == right.substr(same, step))
      same += step;
  }
  return left.substr(0, same).rfind('\n') + 1;
}

/// How far each text goes before both read the same again for a good while.
std::array<size_t, 2> until_in_step(const std::array<std::string_view, 2>& texts) {
  constexpr size_t good_while = 256;
  std::array<std::unordered_map<std::string_view, size_t>, 2> seen;
  std::array<size_t, 2> at{};
  while (!texts[0].empty() && !texts[1].empty() && (at[0] < texts[0].size() || at[1] < texts[1].size())) {
    for (const size_t side : {0, 1}) {
      const std::string_view ahead = texts[side].substr(at[side], good_while);
      if (ahead.empty()) continue;
      const auto other = seen[1 - side].find(ahead);
      if (other != seen[1 - side].end() && at[side] + other->second > 0) {
        at[1 - side] = other->second;
        return at;
      }
      seen[side].emplace(ahead, at[side]);
      at[side] += line_at(texts[side].substr(at[side])).size();
    }
  }
  return {texts[0].size(), texts[1].size()};
}

/// The removed lines and the added ones, which point into the texts. Generated files are long and change in
/// a few places, so equal stretches are skipped as bytes and git compares only what lies between them.
std::array<std::vector<std::string_view>, 2> differing_lines(std::array<std::string_view, 2> texts) {
  std::array<std::vector<std::string_view>, 2> differing;
  while (true) {
    const size_t same = common_start(texts[0], texts[1]);
    for (auto& text : texts) text.remove_prefix(same);
    if (texts[0].empty() && texts[1].empty()) return differing;
    const auto sizes = until_in_step(texts);
    const std::string_view before = texts[0].substr(0, sizes[0]);
    const std::string_view after = texts[1].substr(0, sizes[1]);
    const auto old_lines = split_lines(before);
    const auto new_lines = split_lines(after);
    const auto hunks = before.empty() || after.empty() || old_lines.size() + new_lines.size() == 2
                           ? std::vector<git::Hunk>{{{0, std::ssize(old_lines)}, {0, std::ssize(new_lines)}}}
                           : git::diff_lines(before, after);
    for (const auto& [removed, added] : hunks) {
      differing[0].insert(differing[0].end(), old_lines.begin() + removed.start,
                          old_lines.begin() + removed.end);
      differing[1].insert(differing[1].end(), new_lines.begin() + added.start, new_lines.begin() + added.end);
    }
    for (const size_t side : {0, 1}) texts[side].remove_prefix(sizes[side]);
  }
}

std::string_view line_above(std::string_view text, std::string_view whole) {
  return last_written(text.substr(0, whole.data() - text.data()));
}

/// `whole` points into `text`.
Line placed_line(Hash id, std::string_view text, std::string_view whole, bool added) {
  const std::string_view below = first_written(text.substr(whole.data() - text.data() + whole.size()));
  return {with_sign(id, added), with_sign(hash_of(line_above(text, whole), id), added),
          with_sign(hash_of(below, ~id), added), weight_of(whole),
          whole.starts_with("<<<<<<<") || whole.starts_with("=======") || whole.starts_with(">>>>>>>")};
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

Hash key_of_added(Hash file, std::string_view line) {
  return with_sign(hash_of(trim(line), file), true);
}

const Line* commented_out_in(std::string_view line, Hash file, const Lines& lines) {
  line = trim(line);
  const size_t code = line.find_first_not_of("#/*; \t");
  if (code == 0 || code == std::string_view::npos || line.starts_with('*')) return nullptr;
  const size_t end = line.size() - (line.ends_with("*/") ? 2 : 0);
  const auto same = with_key(lines, key_of_added(file, line.substr(code, end - code)));
  return same.empty() ? nullptr : same.data();
}

Lines lines_changed(Hash file, std::string_view before, std::string_view after,
                    const std::vector<Pattern>& ignored) {
  const auto differing = differing_lines({before, after});
  const auto collect = [&](bool exactly) {
    Lines lines;
    lines.reserve(differing[0].size() + differing[1].size());
    for (const bool added : {false, true}) {
      const std::string_view text = added ? after : before;
      for (const auto whole : differing[added ? 1 : 0]) {
        throw_if_interrupted();
        const std::string_view line = trim(whole);
        const auto matches = [&](const Pattern& pattern) { return pattern.matches(whole); };
        if (line.empty() || std::any_of(ignored.begin(), ignored.end(), matches)) continue;
        const Hash id =
            exactly ? hash_of(whole, hash_of(line_above(text, whole), file)) : hash_of(line, file);
        lines.push_back(placed_line(id, text, whole, added));
      }
    }
    sort_by_key(lines);
    return lines;
  };
  Lines net = collect(false);
  if (!differing[0].empty() && !differing[1].empty()) net = without_moved(net);
  // The place of a line and its white space are then all that the change says.
  if (net.empty()) net = collect(true);
  return net;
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
    if (kept > 0 && postings_[kept - 1].hash == posting.hash &&
        postings_[kept - 1].change == posting.change) {
      ++postings_[kept - 1].count;
    } else {
      postings_[kept++] = posting;
    }
  }
  postings_.resize(kept);
  constexpr size_t per_bucket = 4;
  starts_.assign(kept / per_bucket + 2, 0);
  for (const Posting& posting : postings_) ++starts_[bucket_of(posting.hash) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::span<const LineIndex::Posting> LineIndex::find(Hash hash) const {
  const size_t bucket = bucket_of(hash);
  const auto [first, last] = std::equal_range(
      postings_.data() + starts_[bucket], postings_.data() + starts_[bucket + 1], Posting{.hash = hash},
      [](const Posting& a, const Posting& b) { return a.hash < b.hash; });
  return {first, last};
}

}  // namespace backhaul::history
