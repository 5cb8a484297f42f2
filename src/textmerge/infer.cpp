#include "textmerge/infer.hpp"

#include <fmt/format.h>

#include "textmerge/combine.hpp"
#include "textmerge/compare.hpp"
#include "textmerge/config_checks.hpp"
#include "textmerge/doubts.hpp"
#include "textmerge/key_merge.hpp"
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

/// One file's merge: by lines or, failing that, by key.
class FileMerge {
public:
  FileMerge(const Versions& versions, const Evidence& evidence)
      : versions_(versions),
        evidence_(evidence),
        sides_(versions),
        target_(sides_.base, sides_.target),
        source_(sides_.base, sides_.source) {}

  [[nodiscard]] Inference by_lines() const {
    TargetHistory history(evidence_, sides_.target);
    const IsInherited inherited = [&](Range lines) { return history.is_inherited(lines); };
    Draft draft{evidence_.path, target_, source_};
    size_t done = 0;
    const auto keep_until = [&](size_t end) {
      for (; done < end; ++done) {
        draft.lines.push_back(
            {std::string(sides_.base[done]), target_.from_base(done), source_.from_base(done)});
      }
    };
    for (const auto& region : group(target_.hunks, source_.hunks, Contact::touch)) {
      keep_until(region.base.begin);
      done = region.base.end;
      const bool too_long = region.conflicting() && region.base.size() > longest_conflict;
      auto combined = too_long ? std::nullopt : combine_edits(region, target_, source_, inherited);
      if (!combined) {
        return {.refusal =
                    fmt::format("the two sides' edits at line {} of the target's file exclude each other",
                                region.target.begin + 1)};
      }
      const Range result{draft.lines.size(), draft.lines.size() + combined->lines.size()};
      if (region.conflicting()) draft.conflicts.push_back({region, combined->rules, result});
      std::move(combined->lines.begin(), combined->lines.end(), std::back_inserter(draft.lines));
    }
    keep_until(sides_.base.size());

    std::string merged = text_of(draft.lines);
    draft.roles = read_structure(split_lines(merged), evidence_.path);
    auto doubt = find_doubt(draft, evidence_.other_conflicts);
    if (!doubt) doubt = check_result(merged);
    if (doubt) return {.refusal = std::move(*doubt), .doubted = true};
    Inference inference{sides_.restore(std::move(merged))};
    for (const auto& [region, rules, result] : draft.conflicts) {
      inference.resolved.push_back({rules, concat(region.base.of(sides_.base)),
                                    concat(region.target.of(sides_.target)),
                                    concat(region.source.of(sides_.source)),
                                    text_of(std::span(draft.lines).subspan(result.begin, result.size()))});
    }
    return inference;
  }

  [[nodiscard]] std::optional<Inference> by_key() const {
    const auto format = config_format(evidence_.path);
    auto merged = format ? merge_by_key(sides_, *format, evidence_.at_merge_base) : std::nullopt;
    if (!merged || check_result(*merged)) return std::nullopt;
    const std::string text = sides_.restore(std::move(*merged));
    Inference inference{text, compare(versions_, text)};
    for (auto& conflict : inference.resolved) conflict.rules = {Rule::by_key};
    return inference;
  }

private:
  /// The checks that hold however the text was merged.
  [[nodiscard]] Doubt check_result(std::string_view merged) const {
    if (auto doubt = check_config(evidence_.path, versions_, merged)) return doubt;
    if (auto doubt = check_checksums(target_, source_)) return doubt;
    return check_names(target_, source_, merged, evidence_);
  }

  const Versions& versions_;
  const Evidence& evidence_;
  Sides sides_;
  Alignment target_;
  Alignment source_;
};

}  // namespace

Inference infer(const Versions& versions, const Evidence& evidence) {
  const FileMerge merge(versions, evidence);
  Inference by_lines = merge.by_lines();
  // A doubt holds however the file is merged. In JSON, though, most doubts come from the commas alone.
  const bool is_final =
      by_lines.merged || (by_lines.doubted && config_format(evidence.path) != ConfigFormat::json);
  return is_final ? by_lines : merge.by_key().value_or(by_lines);
}

}  // namespace backhaul::textmerge
