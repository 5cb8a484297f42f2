#include "textmerge/diff.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "textmerge/lines.hpp"
#include "util/interrupt.hpp"

namespace backhaul::textmerge {
namespace {

template <typename Sequence>
Hunk without_equal_ends(Hunk part, const Sequence& from, const Sequence& to) {
  auto& [a, b] = part;
  for (; !a.empty() && !b.empty() && from[a.begin] == to[b.begin]; ++a.begin) ++b.begin;
  for (; !a.empty() && !b.empty() && from[a.end - 1] == to[b.end - 1]; --a.end) --b.end;
  return part;
}

/// Patience diff, with Myers's algorithm where no piece is unique.
class Differ {
public:
  Differ(PieceSpan from, PieceSpan to) : budget_(20'000 + 40 * static_cast<long>(from.size() + to.size())) {
    // Most of a large file is usually the same, and need not be numbered.
    differing_ = without_equal_ends({{0, from.size()}, {0, to.size()}}, from, to);
    const auto [a, b] = differing_;
    std::unordered_map<std::string_view, unsigned> ids;
    const auto id_of = [&](std::string_view piece) {
      return ids.try_emplace(piece, ids.size()).first->second;
    };
    from_.resize(from.size());
    to_.resize(to.size());
    for (size_t i = a.begin; i < a.end; ++i) from_[i] = id_of(from[i]);
    for (size_t j = b.begin; j < b.end; ++j) to_[j] = id_of(to[j]);
    tallies_.resize(ids.size());
    anchors_.resize(ids.size());
    for (const auto& [piece, id] : ids) anchors_[id] = has_words(piece);
  }

  Hunks run() {
    Hunks pending{differing_};
    while (!pending.empty()) {
      throw_if_interrupted();
      const Hunk part = without_equal_ends(pending.back(), from_, to_);
      pending.pop_back();
      if (part.from.empty() || part.to.empty() || budget_ <= 0) {
        record(part);
        continue;
      }
      auto matches = unique_matches(part);
      if (matches.empty()) matches = shortest_script_matches(part);
      if (matches.empty()) {
        record(part);
      } else {
        push_gaps(part, matches, pending);
      }
    }
    return std::move(hunks_);
  }

private:
  struct Match {
    size_t from;
    size_t to;
  };
  struct Tally {
    unsigned in_from = 0;
    unsigned in_to = 0;
    size_t position = 0;
  };
  static constexpr long longest_script = 1000;

  void record(const Hunk& hunk) {
    if (!hunk.from.empty() || !hunk.to.empty()) hunks_.push_back(hunk);
  }

  /// `matches` run backwards, so the first gap ends up on top.
  static void push_gaps(Hunk part, const std::vector<Match>& matches, Hunks& pending) {
    for (const auto& match : matches) {
      const Hunk gap{{match.from + 1, part.from.end}, {match.to + 1, part.to.end}};
      if (!gap.from.empty() || !gap.to.empty()) pending.push_back(gap);
      part.from.end = match.from;
      part.to.end = match.to;
    }
    pending.push_back(part);
  }

  /// The longest chain of pieces that occur once on each side, last first.
  std::vector<Match> unique_matches(const Hunk& part) {
    budget_ -= static_cast<long>(part.from.size() + part.to.size());
    for (size_t i = part.from.begin; i < part.from.end; ++i) tallies_[from_[i]] = {};
    for (size_t i = part.from.begin; i < part.from.end; ++i) ++tallies_[from_[i]].in_from;
    for (size_t j = part.to.begin; j < part.to.end; ++j) {
      ++tallies_[to_[j]].in_to;
      tallies_[to_[j]].position = j;
    }
    std::vector<Match> unique;
    std::vector<size_t> before;
    std::vector<size_t> tails;
    for (size_t i = part.from.begin; i < part.from.end; ++i) {
      const Tally& tally = tallies_[from_[i]];
      if (tally.in_from != 1 || tally.in_to != 1 || !anchors_[from_[i]]) continue;
      const size_t length = std::partition_point(tails.begin(), tails.end(),
                                                 [&](size_t k) { return unique[k].to < tally.position; }) -
                            tails.begin();
      before.push_back(length == 0 ? 0 : tails[length - 1]);
      tails.resize(std::max(tails.size(), length + 1));
      tails[length] = unique.size();
      unique.push_back({i, tally.position});
    }
    std::vector<Match> chain;
    for (size_t k = tails.empty() ? 0 : tails.back(); chain.size() < tails.size(); k = before[k]) {
      chain.push_back(unique[k]);
    }
    return chain;
  }

  /// What the shortest edit script keeps, last first. Empty if that script is too long to find.
  std::vector<Match> shortest_script_matches(const Hunk& part) {
    const auto n = static_cast<long>(part.from.size());
    const auto m = static_cast<long>(part.to.size());
    // reach[d][i] is how far into `from` a script of d steps gets, if i of them are removals.
    std::vector<std::vector<long>> reach;
    const auto removes = [&](long d, long i) {
      return i == d || (i > 0 && reach[d - 1][i - 1] >= reach[d - 1][i]);
    };
    const auto start = [&](long d, long i) {
      if (d == 0) return 0L;
      return removes(d, i) ? reach[d - 1][i - 1] + 1 : reach[d - 1][i];
    };
    for (long d = 0; d <= longest_script && budget_ > 0; ++d) {
      reach.emplace_back(d + 1);
      for (long i = 0; i <= d; ++i) {
        long x = start(d, i);
        long y = x - (2 * i - d);
        for (; x < n && y < m && from_[part.from.begin + x] == to_[part.to.begin + y]; ++x) ++y;
        budget_ -= 1 + x - start(d, i);
        reach[d][i] = x;
        if (x < n || y < m) continue;
        std::vector<Match> kept;
        for (; d >= 0; --d) {
          for (x = reach[d][i] - 1; x >= start(d, i); --x) {
            kept.push_back({part.from.begin + x, part.to.begin + x - (2 * i - d)});
          }
          if (removes(d, i)) --i;
        }
        return kept;
      }
    }
    return {};
  }

  std::vector<unsigned> from_;
  std::vector<unsigned> to_;
  std::vector<Tally> tallies_;
  std::vector<bool> anchors_;  ///< A blank line or a sign that happens to be unique tells nothing.
  long budget_;
  Hunk differing_;
  Hunks hunks_;
};

}  // namespace

Hunks diff(PieceSpan from, PieceSpan to) {
  return Differ(from, to).run();
}

}  // namespace backhaul::textmerge
