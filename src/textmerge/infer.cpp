#include "textmerge/infer.hpp"

#include <fmt/format.h>

#include "textmerge/combine.hpp"
#include "textmerge/compare.hpp"
#include "textmerge/doubts.hpp"
#include "textmerge/key_merge.hpp"
#include "textmerge/merged_file.hpp"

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
        written_ = diff(old.base, target_);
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
    Draft draft{language_, target_, source_};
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
        return {.refusal = fmt::format("the change and the target edit the same code in different ways, at "
                                       "line {} of the target's file",
                                       region.target.begin + 1)};
      }
      const Range result{draft.lines.size(), draft.lines.size() + combined->lines.size()};
      if (region.conflicting()) draft.conflicts.push_back({region, combined->rules, result});
      std::move(combined->lines.begin(), combined->lines.end(), std::back_inserter(draft.lines));
    }
    keep_until(sides_.base.size());

    std::string merged = text_of(draft.lines);
    draft.roles = read_structure(split_lines(merged), language_);
    auto doubt = find_doubt(draft, evidence_.other_conflicts);
    if (!doubt) doubt = check_result(merged);
    if (doubt) return {.refusal = std::move(*doubt), .doubted = true};
    Inference inference{sides_.restore(std::move(merged))};
    for (const auto& [region, rules, result] : draft.conflicts) {
      for (const Rule rule : rules) add_once(inference.rules, rule);
      inference.resolved.push_back({concat(region.base.of(sides_.base)),
                                    concat(region.target.of(sides_.target)),
                                    concat(region.source.of(sides_.source)),
                                    text_of(std::span(draft.lines).subspan(result.begin, result.size()))});
    }
    // With no rule at work, git's conflict came from line ends or from how it paired the lines.
    if (inference.rules.empty())
      return {inference.merged, compare(versions_, *inference.merged), {Rule::realigned}};
    return inference;
  }

  [[nodiscard]] std::optional<Inference> by_key() const {
    if (language_.format == Format::none) return std::nullopt;
    auto merged = merge_by_key(sides_, language_, evidence_.at_merge_base);
    if (!merged || check_result(*merged)) return std::nullopt;
    const std::string text = sides_.restore(std::move(*merged));
    return Inference{text, compare(versions_, text), {Rule::by_key}};
  }

private:
  /// The checks that hold however the text was merged.
  [[nodiscard]] Doubt check_result(std::string_view merged) const {
    if (auto doubt = check_parses(language_.format, versions_, merged)) return doubt;
    if (auto doubt = check_checksums(target_, source_)) return doubt;
    if (auto doubt = check_wording(target_, source_, split_lines(merged), language_.is_code())) return doubt;
    const MergedFile file(evidence_.path, {concat(sides_.base), concat(sides_.target), concat(sides_.source)},
                          merged);
    if (const auto duplicate = find_duplicate(file)) return "the result would have " + *duplicate;
    if (const auto unbound = find_unbound_names(file); !unbound.empty()) {
      return "the result uses " + in_quotes(unbound[0].name) + ", which " +
             (unbound[0].is_removed ? "the change removes" : "the target's file lacks");
    }
    return evidence_.check_names ? evidence_.check_names(names_in_conflicts(file)) : std::nullopt;
  }

  /// A search of the whole target is slow, so it is made only for the lines that git did not merge.
  [[nodiscard]] NameSet names_in_conflicts(const MergedFile& file) const {
    const NameSet foreign = find_foreign_names(file);
    NameSet names;
    for (const auto& region : group(target_.hunks, source_.hunks, Contact::touch)) {
      for (size_t line = region.source.begin; region.conflicting() && line < region.source.end; ++line) {
        for (const auto& mention : file.source.mentions_in(line)) {
          if (foreign.contains(mention.name)) names.emplace(mention.name);
        }
      }
    }
    return names;
  }

  const Versions& versions_;
  const Evidence& evidence_;
  const Language& language_ = language_of(evidence_.path);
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
      by_lines.merged || (by_lines.doubted && language_of(evidence.path).format != Format::json);
  return is_final ? by_lines : merge.by_key().value_or(by_lines);
}

}  // namespace backhaul::textmerge
