#include "textmerge/infer.hpp"

#include <fmt/format.h>

#include "textmerge/combine.hpp"
#include "textmerge/doubts.hpp"
#include "textmerge/name_checks.hpp"

namespace backhaul::textmerge {
namespace {

/// Nobody could review the resolution of a longer conflict.
constexpr size_t longest_conflict = 20'000;

/// Knows which lines the target has written since the branches parted.
class TargetHistory {
public:
  TargetHistory(const Evidence& evidence, PieceSpan target) : evidence_(evidence), target_(target) {}

  bool is_inherited(Range lines) {
    if (!asked_ && evidence_.at_merge_base) {
      if (const auto parted = evidence_.at_merge_base()) {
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

}  // namespace

Inference infer(const Versions& versions, const Evidence& evidence) {
  const Sides sides(versions);
  const Alignment target(sides.base, sides.target);
  const Alignment source(sides.base, sides.source);
  TargetHistory history(evidence, sides.target);
  const IsInherited inherited = [&](Range lines) { return history.is_inherited(lines); };

  Draft draft{target, source};
  size_t done = 0;
  const auto keep_until = [&](size_t end) {
    for (; done < end; ++done) {
      draft.lines.push_back({std::string(sides.base[done]), target.from_base(done), source.from_base(done)});
    }
  };
  for (const auto& region : group(target.hunks, source.hunks, Contact::touch)) {
    keep_until(region.base.begin);
    done = region.base.end;
    const bool too_long = region.conflicting() && region.base.size() > longest_conflict;
    auto combined = too_long ? std::nullopt : combine_edits(region, target, source, inherited);
    if (!combined) {
      return {.refusal =
                  fmt::format("the two sides' edits at line {} of the target's file exclude each other",
                              region.target.begin + 1)};
    }
    if (region.conflicting()) draft.conflicts.push_back({region, combined->rules, text_of(combined->lines)});
    std::move(combined->lines.begin(), combined->lines.end(), std::back_inserter(draft.lines));
  }
  keep_until(sides.base.size());

  std::string merged = text_of(draft.lines);
  auto doubt = find_doubt(draft, evidence.other_conflicts);
  if (!doubt) doubt = check_names(target, source, merged, evidence);
  if (doubt) return {.refusal = std::move(*doubt), .doubted = true};
  Inference inference{sides.restore(std::move(merged))};
  for (const auto& [region, rules, result] : draft.conflicts) {
    inference.resolved.push_back({rules, concat(region.base.of(sides.base)),
                                  concat(region.target.of(sides.target)),
                                  concat(region.source.of(sides.source)), result});
  }
  return inference;
}

}  // namespace backhaul::textmerge
