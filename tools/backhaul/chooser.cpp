#include "chooser.hpp"

#include <fmt/format.h>

#include "backlog/offers.hpp"
#include "report/escape.hpp"

namespace backhaul::cli {
namespace {

/// The positions, from 0, in an answer such as `1 3-5`. Empty if any word is not within `count`.
std::vector<size_t> positions_in(const std::string& answer, size_t count) {
  static const Pattern span(R"(^(\d{1,4})(?:-(\d{1,4}))?$)");
  std::vector<size_t> positions;
  for (const auto& word : split(replace_all(answer, ",", " "), ' ')) {
    const auto found = span.find(word);
    const size_t first = found ? *parse_number((*found)[1]) : 0;
    const size_t last = found ? parse_number((*found)[2]).value_or(first) : 0;
    if (first == 0 || last < first || last > count) return {};
    for (size_t number = first; number <= last; ++number) add_once(positions, number - 1);
  }
  return positions;
}

/// Shows the first `shown` of a numbered list, and asks until the answer names some of it or is empty.
/// `/word` shows the lines that have that word.
std::vector<size_t> choose(Console& console, const Strings& lines, size_t shown,
                           const std::string& question) {
  const auto show = [&](size_t i) { console.complain(fmt::format("{:>3}  {}\n", i + 1, lines[i])); };
  for (size_t i = 0; i < std::min(shown, lines.size()); ++i) show(i);
  while (true) {
    const std::string answer = console.ask(question + " (such as 1 3-4; /word searches; Enter for none) ");
    auto positions = positions_in(answer, lines.size());
    if (answer.empty() || !positions.empty()) return positions;
    if (!answer.starts_with('/')) {
      console.note(fmt::format("Use the numbers in the first column, 1 to {}.", lines.size()));
      continue;
    }
    for (size_t i = 0; i < lines.size(); ++i) {
      if (contains(lower(lines[i]), lower(answer.substr(1)))) show(i);
    }
  }
}

}  // namespace

Strings choose_changes(Invocation& invocation, Strings& targets) {
  Console& console = invocation.console();
  const auto offers =
      backlog::list_offers(invocation.clone(), invocation.policy(), invocation.forge(), targets);
  if (offers.empty()) return {};
  Strings lines;
  for (const auto& offer : offers) {
    lines.push_back(
        report::one_line(
            fmt::format("{:<9} {}", offer.change.reference(), truncate(offer.change.title, 70))) +
        (offer.owed_to.empty() ? "" : "  " + console.style().warn("owed to " + join(offer.owed_to, ", "))));
  }
  constexpr size_t recent_shown = 15;
  const size_t owed =
      std::count_if(offers.begin(), offers.end(), [](const auto& offer) { return !offer.owed_to.empty(); });
  Strings words;
  std::set<Strings> destinations;
  for (const size_t position : choose(console, lines, owed + recent_shown, "Backport which?")) {
    const Change& change = offers[position].change;
    words.push_back(change.pr ? change.reference() : change.commits.back().hex());
    destinations.insert(offers[position].owed_to);
  }
  if (words.empty() || !targets.empty()) return words;
  if (destinations.size() == 1) targets = *destinations.begin();
  if (!targets.empty()) return words;

  const Strings branches = invocation.policy().release_branches();
  if (branches.empty()) {
    targets = split(console.ask("To which branches? "), ' ');
  } else {
    for (const size_t position : choose(console, branches, branches.size(), "To which branches?"))
      targets.push_back(branches[position]);
  }
  return targets.empty() ? Strings() : words;
}

}  // namespace backhaul::cli
