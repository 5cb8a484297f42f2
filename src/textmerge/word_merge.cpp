#include "textmerge/word_merge.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "syntax/words.hpp"
#include "textmerge/regions.hpp"

namespace backhaul::textmerge {
namespace {

constexpr size_t longest_passage = 1 << 20;

/// A text as words, and the white space before each and after the last.
struct WordList {
  explicit WordList(std::string_view whole) : text(whole), words(split_words(whole)) {}

  [[nodiscard]] std::string_view space_before(size_t index) const {
    const char* begin = index == 0 ? text.data() : words[index - 1].data() + words[index - 1].size();
    return {begin, index == words.size() ? text.data() + text.size() : words[index].data()};
  }
  [[nodiscard]] std::string_view stretch(Range range) const {
    return {words[range.begin].data(), words[range.end - 1].data() + words[range.end - 1].size()};
  }

  std::string_view text;
  Pieces words;
};

/// For each word, and for the end, whether a quote is open before it. White space is content there.
std::vector<bool> quoted_places(const Pieces& words) {
  std::vector<bool> quoted{false};
  std::string_view open;
  for (const auto word : words) {
    if (word == open) {
      open = {};
    } else if (open.empty() && (word == "\"" || word == "'")) {
      open = word;
    }
    quoted.push_back(!open.empty());
  }
  return quoted;
}

enum class Slide { right, left };

/// Moves each pure insertion or removal as far as it goes, so that both sides cut a list alike.
Hunks diff_words(const Pieces& from, const Pieces& to, Slide slide) {
  Hunks hunks = diff(from, to);
  for (size_t i = 0; i < hunks.size(); ++i) {
    auto& [a, b] = hunks[i];
    if (!a.empty() && !b.empty()) continue;
    const size_t first = i > 0 ? hunks[i - 1].from.end + 1 : 0;
    const size_t last = i + 1 < hunks.size() ? hunks[i + 1].from.begin - 1 : from.size();
    while (slide == Slide::right && a.end < last && from[a.begin] == to[b.begin]) {
      hunks[i] = {{a.begin + 1, a.end + 1}, {b.begin + 1, b.end + 1}};
    }
    while (slide == Slide::left && a.begin > first && from[a.end - 1] == to[b.end - 1]) {
      hunks[i] = {{a.begin - 1, a.end - 1}, {b.begin - 1, b.end - 1}};
    }
  }
  return hunks;
}

bool is_operator(std::string_view word) {
  return is_one_of(word, {"<", ">", "=", "!", "+", "-", "*", "&", "|", "not", "and", "or"});
}

/// Whether two insertions each add whole items to a list, and have no name or number in common.
bool are_different_items(PieceSpan ours, PieceSpan theirs) {
  const auto is_whole = [](PieceSpan words) {
    long open = 0;
    for (const auto word : words) {
      if (is_one_of(word, {"(", "[", "{"})) ++open;
      if (is_one_of(word, {")", "]", "}"}) && --open < 0) return false;
    }
    return open == 0 && words[0] == ",";
  };
  const std::unordered_set<std::string_view> our_words(ours.begin(), ours.end());
  const auto is_named = [](PieceSpan words) {
    return std::find(words.begin(), words.end(), "=") != words.end();
  };
  // A positional argument cannot follow a named one.
  if (is_named(ours) && !is_named(theirs)) return false;
  return is_whole(ours) && is_whole(theirs) && std::none_of(theirs.begin(), theirs.end(), [&](auto word) {
           return has_words(word) && our_words.contains(word);
         });
}

class WordMerge {
public:
  explicit WordMerge(const Versions& passage)
      : base_(passage.base), target_(passage.target), source_(passage.source) {}

  std::optional<std::string> run(Slide slide) {
    const auto regions = group(diff_words(base_.words, target_.words, slide),
                               diff_words(base_.words, source_.words, slide), Contact::overlap);
    for (size_t i = 0; i < regions.size(); ++i) {
      keep_until(regions[i].base.begin);
      if (i > 0 && too_close(regions[i - 1], regions[i])) return std::nullopt;
      if (!settle(regions[i])) return std::nullopt;
    }
    if (interfere(regions) || may_fix_twice(regions)) return std::nullopt;
    keep_until(base_.words.size());
    add({});
    if (ambiguous_spacing_) return std::nullopt;
    return merged_;
  }

private:
  /// Edits with no word between them stay apart only if each replaces words and white space divides them.
  [[nodiscard]] bool too_close(const Region& first, const Region& second) const {
    if (first.base.end != second.base.begin) return false;
    // Whether a word that one side inserts belongs to what the other side changes is anyone's guess.
    const auto replaces = [](const Region& region) {
      return !region.base.empty() && !region.target.empty() && !region.source.empty();
    };
    return !replaces(first) || !replaces(second) || base_.space_before(second.base.begin).empty();
  }

  /// Whether one side brings in a name that the other, elsewhere in the passage, brings in or takes out.
  [[nodiscard]] bool interfere(const std::vector<Region>& regions) const {
    struct ChangedWords {
      std::unordered_set<std::string_view> removed;
      std::unordered_set<std::string_view> added;
    };
    ChangedWords ours;
    ChangedWords theirs;
    for (const auto& region : regions) {
      if (region.conflicting()) continue;
      const bool by_source = region.by_target.empty();
      ChangedWords& side = by_source ? theirs : ours;
      const auto gone = region.base.of(base_.words);
      const auto come = by_source ? region.source.of(source_.words) : region.target.of(target_.words);
      side.removed.insert(gone.begin(), gone.end());
      side.added.insert(come.begin(), come.end());
    }
    const auto share_name = [](const auto& some, const auto& others) {
      return std::any_of(some.begin(), some.end(),
                         [&](auto word) { return is_name(word) && others.contains(word); });
    };
    return share_name(theirs.added, ours.removed) || share_name(theirs.added, ours.added) ||
           share_name(ours.added, theirs.removed);
  }

  enum class Effect { renames, rewrites, changes_number, changes_operator, adds_or_subtracts };

  /// The strongest thing that one side's edit does to an expression.
  [[nodiscard]] Effect effect_of(const Region& region) const {
    const auto before = region.base.of(base_.words);
    const auto after =
        region.by_target.empty() ? region.source.of(source_.words) : region.target.of(target_.words);
    Pieces words(before.begin(), before.end());
    words.insert(words.end(), after.begin(), after.end());
    // In a string, a sign is only text.
    if (!quoted_[region.base.begin] && (has(words, "+") || has(words, "-")) &&
        std::any_of(words.begin(), words.end(), is_number))
      return Effect::adds_or_subtracts;
    if (!quoted_[region.base.begin] && std::any_of(words.begin(), words.end(), is_operator))
      return Effect::changes_operator;
    if (std::any_of(words.begin(), words.end(), is_number)) return Effect::changes_number;
    const auto is_part_of_name = [](auto word) { return is_name(word) || is_one_of(word, {".", "/", ":"}); };
    return std::all_of(words.begin(), words.end(), is_part_of_name) ? Effect::renames : Effect::rewrites;
  }

  /// Two edits of one expression, or of the two ends of a range, may each be a whole fix: `i < n` and
  /// `i <= n - 1` are both right, and `i < n - 1` is not.
  [[nodiscard]] bool may_fix_twice(const std::vector<Region>& regions) const {
    bool has_range = has(base_.words, "<") || has(base_.words, ">");
    std::array<std::optional<Effect>, 2> in_expression;
    std::array<bool, 2> moves_bound{};
    size_t done = 0;
    for (const auto& region : regions) {
      const auto between = Range{done, region.base.begin}.of(base_.words);
      if (std::any_of(between.begin(), between.end(), [](auto word) { return is_one_of(word, {",", ";"}); }))
        in_expression = {};
      done = region.base.end;
      if (region.conflicting()) continue;
      const size_t side = region.by_target.empty() ? 1 : 0;
      const Effect effect = effect_of(region);
      if (const auto other = in_expression.at(1 - side);
          other && std::min(effect, *other) != Effect::renames && !quoted_[region.base.begin])
        return true;
      in_expression.at(side) = std::max(effect, in_expression.at(side).value_or(effect));
      has_range = has_range || effect == Effect::adds_or_subtracts;
      moves_bound.at(side) = moves_bound.at(side) || effect >= Effect::changes_number;
    }
    return has_range && moves_bound[0] && moves_bound[1];
  }

  /// Adds the words of a side after the white space that the sides agree on for this place.
  void add(std::string_view words) {
    const auto old_space = base_.space_before(in_base_);
    const auto ours = target_.space_before(in_target_);
    const auto theirs = source_.space_before(in_source_);
    if (ours != old_space && theirs != old_space && ours != theirs &&
        (contains(ours, "\n") || contains(theirs, "\n") || quoted_[in_base_])) {
      ambiguous_spacing_ = true;
    }
    const auto space = theirs == old_space ? ours : theirs;
    if (space.empty() && !merged_.empty() && !words.empty() && is_word_character(merged_.back()) &&
        is_word_character(words[0])) {
      ambiguous_spacing_ = true;
    }
    merged_.append(space).append(words);
  }

  void keep_until(size_t end) {
    for (; in_base_ < end; ++in_base_, ++in_target_, ++in_source_) add(base_.words[in_base_]);
  }

  void take(const WordList& side, Range range, const Region& region) {
    if (range.empty()) return;
    if (region.base.empty() && range.begin > 0) {
      merged_.append(side.space_before(range.begin)).append(side.stretch(range));
    } else {
      add(side.stretch(range));
    }
  }

  bool settle(const Region& region) {
    const auto ours = region.target.of(target_.words);
    const auto theirs = region.source.of(source_.words);
    const auto removes = [](const Hunks& hunks) {
      return std::all_of(hunks.begin(), hunks.end(), [](const Hunk& hunk) { return hunk.to.empty(); });
    };
    if (region.by_source.empty()) {
      take(target_, region.target, region);
    } else if (region.by_target.empty() ||
               std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end())) {
      take(source_, region.source, region);
    } else if (region.base.empty() && are_different_items(ours, theirs)) {
      take(target_, region.target, region);
      take(source_, region.source, region);
    } else if (!removes(region.by_target) || !theirs.empty()) {
      return false;
    }
    in_base_ = region.base.end;
    in_target_ = region.target.end;
    in_source_ = region.source.end;
    return true;
  }

  WordList base_;
  WordList target_;
  WordList source_;
  std::vector<bool> quoted_ = quoted_places(base_.words);
  size_t in_base_ = 0;
  size_t in_target_ = 0;
  size_t in_source_ = 0;
  std::string merged_;
  bool ambiguous_spacing_ =
      false;  ///< The sides differ on white space that matters, or two words would fuse.
};

}  // namespace

std::optional<std::string> merge_words(const Versions& passage) {
  if (std::max({passage.base.size(), passage.target.size(), passage.source.size()}) > longest_passage) {
    return std::nullopt;
  }
  const Versions margins{indentation(passage.base), indentation(passage.target), indentation(passage.source)};
  if (margins.target != margins.base && margins.source != margins.base && margins.target != margins.source) {
    return std::nullopt;
  }
  const Versions rest{passage.base.substr(margins.base.size()), passage.target.substr(margins.target.size()),
                      passage.source.substr(margins.source.size())};
  auto merged = WordMerge(rest).run(Slide::right);
  if (!merged) merged = WordMerge(rest).run(Slide::left);
  if (merged) merged->insert(0, margins.source == margins.base ? margins.target : margins.source);
  return merged;
}

bool same_words(std::string_view a, std::string_view b) {
  return a == b || (std::max(a.size(), b.size()) <= longest_passage && split_words(a) == split_words(b));
}

}  // namespace backhaul::textmerge
