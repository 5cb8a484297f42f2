#include "pick/text/infer.hpp"

#include <fmt/core.h>

#include "pick/text/doubts.hpp"
#include "pick/text/transplant.hpp"
#include "pick/text/vocabulary.hpp"
#include "pick/text/weave.hpp"

namespace backhaul::pick::text {
namespace {

constexpr size_t most_moved_hunks = 20;
/// Nobody could review the resolution of a longer conflict.
constexpr size_t longest_conflict = 20'000;

/// Knows which lines the target has written since the branches parted.
class OwnWork {
public:
  OwnWork(const Evidence& evidence, PieceSpan target) : evidence_(evidence), target_(target) {}

  bool is_inherited(Range lines) {
    if (!asked_ && evidence_.at_parting) {
      if (const auto parted = evidence_.at_parting()) {
        const Sides old({*parted, {}, {}});
        written_ = diff_lines(old.base, target_);
      }
    }
    asked_ = true;
    if (!written_) return false;
    const auto next = std::partition_point(written_->begin(), written_->end(),
                                           [&](const Hunk& hunk) { return hunk.to.end <= lines.begin; });
    return next == written_->end() || next->to.begin >= lines.end;
  }

private:
  const Evidence& evidence_;
  PieceSpan target_;
  bool asked_ = false;
  std::optional<Hunks> written_;
};

Inference doubted(std::string reason) {
  return {.refusal = std::move(reason), .doubted = true};
}

/// Weaves every region. Those that no rule settles are left out and added to `unsettled`.
Draft draft_merge(const Alignment& target, const Alignment& source, OwnWork& own_work,
                  std::vector<Region>& unsettled) {
  Draft draft{target, source};
  const IsInherited inherited = [&](Range lines) { return own_work.is_inherited(lines); };
  size_t done = 0;
  const auto keep_until = [&](size_t end) {
    for (; done < end; ++done) {
      draft.lines.push_back({std::string(target.base[done]), target.from_base(done), source.from_base(done)});
    }
  };
  for (const auto& region : group(target.hunks, source.hunks, Contact::touch)) {
    keep_until(region.base.begin);
    done = region.base.end;
    const bool too_long = region.contested() && region.base.size() > longest_conflict;
    auto woven = too_long ? std::nullopt : weave(region, target, source, inherited);
    if (!woven) {
      unsettled.push_back(region);
      if (unsettled.size() > most_moved_hunks) break;
      continue;
    }
    if (region.contested()) draft.conflicts.push_back({region, woven->rules, text_of(woven->lines)});
    std::move(woven->lines.begin(), woven->lines.end(), std::back_inserter(draft.lines));
  }
  keep_until(target.base.size());
  return draft;
}

Inference accept(const Draft& draft, const Evidence& evidence) {
  if (auto doubt = find_doubt(draft, evidence.other_conflicts)) return doubted(*doubt);
  Inference inference{text_of(draft.lines)};
  for (const auto& [region, rules, result] : draft.conflicts) {
    inference.settlements.push_back({rules, concat(region.base.of(draft.target.base)),
                                     concat(region.target.of(draft.target.lines)),
                                     concat(region.source.of(draft.source.lines)), result});
  }
  return inference;
}

/// Makes the source's hunks in `regions` where the target keeps those lines, then merges the others.
Inference follow_moves(const std::vector<Region>& regions, const Alignment& target, const Alignment& source,
                       const Evidence& evidence) {
  const auto overlap = [](const Region& region) {
    return Inference{
        .refusal = fmt::format("the two sides' edits at line {} of the target's file exclude each other",
                               region.target.begin + 1)};
  };
  if (regions.size() > most_moved_hunks || evidence.other_conflicts) return overlap(regions.front());
  std::string new_target = concat(target.lines);
  Hunks rest = source.hunks;
  std::vector<Settlement> moves;
  for (const auto& region : regions) {
    for (const auto& hunk : region.by_source) {
      auto moved =
          moves.size() < most_moved_hunks ? transplant(hunk, source, split_lines(new_target)) : std::nullopt;
      if (!moved) return overlap(region);
      moves.push_back({{"moved-block"},
                       concat(hunk.from.of(source.base)),
                       moved->before,
                       concat(hunk.to.of(source.lines)),
                       moved->after});
      new_target = std::move(moved->text);
      std::erase(rest, hunk);
    }
  }
  const std::string new_source = source.text_of({0, source.base.size()}, rest);
  const Pieces target_lines = split_lines(new_target);
  const Pieces source_lines = split_lines(new_source);
  const Alignment moved_target(target.base, target_lines);
  const Alignment rest_of_source(source.base, source_lines);
  OwnWork own_work(evidence, target_lines);
  std::vector<Region> unsettled;
  const Draft draft = draft_merge(moved_target, rest_of_source, own_work, unsettled);
  if (!unsettled.empty()) return overlap(unsettled.front());
  Inference inference = accept(draft, evidence);
  if (inference.merged) append(inference.settlements, moves);
  return inference;
}

}  // namespace

Inference infer(const Versions& versions, const Evidence& evidence) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  const Alignment source(sides.base, sides.source);
  OwnWork own_work(evidence, sides.target);
  std::vector<Region> unsettled;
  const Draft draft = draft_merge(target, source, own_work, unsettled);
  Inference inference =
      unsettled.empty() ? accept(draft, evidence) : follow_moves(unsettled, target, source, evidence);
  if (!inference.merged) return inference;
  if (auto doubt = doubt_vocabulary(target, source, *inference.merged, evidence)) return doubted(*doubt);
  inference.merged = sides.restore(std::move(*inference.merged));
  return inference;
}

}  // namespace backhaul::pick::text
