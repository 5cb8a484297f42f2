#include "history/claims.hpp"

#include "model/marker.hpp"
#include "util/pattern.hpp"

namespace backhaul::history {

std::vector<long> claimed_pulls(const PullRequest& pull) {
  std::vector<long> numbers = backported_pulls(pull);
  if (!numbers.empty() || read_marker(pull.body) || pull.is_downstream || pull.title.starts_with("Revert "))
    return numbers;
  static const Pattern phrase(R"((?i)\b(?:back-?port|cherry[- ]?pick)(?:s|ed|ing)?:?(?: of| from)?(?: PRs?)?)"
                              R"( ((?:(?:#|https?://\S+/pulls?/)\d+(?:,? and |,? | & )?)+))");
  static const Pattern number(R"((?:#|(/[^/]+/[^/]+/pulls?/))(\d{1,9}))");
  const std::string text = pull.title + "\n" + pull.body;
  for (const auto& claim : phrase.find_all(text)) {
    for (const auto& found : number.find_all(claim[1])) {
      // A link may lead to another repository's pull request.
      if (contains(lower(pull.url), lower(found[1]))) add_once(numbers, *parse_number(found[2]));
    }
  }
  if (const auto copied = pr_in_subject(pull.title); copied && numbers.empty()) numbers.push_back(*copied);
  return numbers;
}

Claim claim_on(const PullRequest& pull, const Change& change) {
  // Each job of a long queue asks this of every open backport, so most are ruled out without parsing.
  const std::string name = change.pr ? std::to_string(*change.pr) : change.commits.back().hex();
  if (!contains(pull.body, change.commits.back().hex()) && !contains(pull.body, name) &&
      !contains(pull.title, name))
    return Claim::none;
  const auto marker = read_marker(pull.body);
  const auto is_listed = [&](const git::Oid& id) { return marker && has(marker->commits, id.hex()); };
  if (std::all_of(change.commits.begin(), change.commits.end(), is_listed)) return Claim::firm;
  if (!change.pr || !has(claimed_pulls(pull), *change.pr)) return Claim::none;
  return has(backported_pulls(pull), *change.pr) ? Claim::firm : Claim::loose;
}

bool is_trusted(const PullRequest& pull, forge::Forge& forge, const std::string& push_repository) {
  if (pull.by_insider ||
      (!pull.head_repository.empty() &&
       has_ignoring_case({push_repository, forge.site().repository}, pull.head_repository)))
    return true;
  // That takes a request, which only a pull request that calls itself a backport is worth.
  return (read_marker(pull.body) || !claimed_pulls(pull).empty()) && forge.is_known_writer(pull.author);
}

}  // namespace backhaul::history
