#include "chooser.hpp"

#include <fmt/format.h>

#include "backport/branch_status.hpp"
#include "report/columns.hpp"
#include "report/escape.hpp"
#include "request/changes.hpp"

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
  const auto show = [&](size_t i) {
    console.complain(report::wrapped({fmt::format("{:>3}  ", i + 1), lines[i]}, console.error_style().width));
  };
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

struct Offer {
  Change change;
  Strings owed_to;
};

/// What the branches are owed, and then the latest other changes of the source.
std::vector<Offer> list_offers(Invocation& invocation, const Strings& targets) {
  git::Clone& clone = invocation.clone();
  const policy::Policy& policy = invocation.policy();
  std::vector<Offer> offers;
  const auto offer_of = [&](const Change& change) -> Offer& {
    const auto is_it = [&](const Offer& offer) { return offer.change.reference() == change.reference(); };
    const auto found = std::find_if(offers.begin(), offers.end(), is_it);
    return found != offers.end() ? *found : offers.emplace_back(Offer{change});
  };
  for (const auto& target : targets.empty() ? policy.release_branches() : targets) {
    for (const auto& one : backport::branch_status(clone, policy, invocation.forge(), target).changes) {
      if (one.state == history::State::owed) add_once(offer_of(one.change).owed_to, target);
    }
  }
  const git::Oid source = clone.origin().fetch_branch(clone.origin().source_name(policy.source));
  clone.origin().fetch({source}, 100);
  Changes latest;
  for (const auto& id :
       clone.repo().run_for_ids({{"rev-list", "--first-parent", "--max-count=100", source.hex()}}))
    latest.push_back(change_of_commit(clone.objects().commit(id)));
  const bool has_numbers =
      std::any_of(latest.begin(), latest.end(), [](const Change& one) { return one.pr.has_value(); });
  for (const auto& change : latest) {
    if (change.pr || !has_numbers || !clone.is_online()) offer_of(change);
  }
  return offers;
}

}  // namespace

Strings choose_changes(Invocation& invocation, Strings& targets) {
  Console& console = invocation.console();
  const auto offers = list_offers(invocation, targets);
  if (offers.empty()) return {};
  Strings lines;
  const report::Style style = console.error_style();
  for (const auto& offer : offers) {
    const std::string owed_to =
        offer.owed_to.empty() ? ""
                              : "  " + style.warn(report::one_line("owed to " + join(offer.owed_to, ", ")));
    lines.push_back(report::one_line(fmt::format("{:<9} {}", offer.change.reference(), offer.change.title)) +
                    owed_to);
  }
  constexpr size_t recent_shown = 15;
  const size_t owed =
      std::count_if(offers.begin(), offers.end(), [](const auto& offer) { return !offer.owed_to.empty(); });
  Strings words;
  std::set<Strings> destinations;
  for (const size_t position : choose(console, lines, owed + recent_shown, "Backport which?")) {
    words.push_back(
        request::ChangeReader(invocation.clone(), invocation.forge()).word_for(offers[position].change));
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
