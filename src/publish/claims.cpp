#include "publish/claims.hpp"

#include "pick/change.hpp"
#include "publish/marker.hpp"
#include "util/pattern.hpp"

namespace backhaul::publish {

std::vector<long> claimed_pulls(const github::PullRequest& pull) {
  std::vector<long> numbers = backported_pulls(pull);
  if (!numbers.empty() || read_marker(pull.body) || pull.title.starts_with("Revert ")) return numbers;
  static const Pattern phrase(R"((?i)\b(?:back-?port|cherry[- ]?pick)(?:s|ed|ing)?:?(?: of| from)?(?: PRs?)?)"
                              R"( ((?:(?:#|https?://\S+/pull/)\d+(?:,? and |,? | & )?)+))");
  static const Pattern number(R"((?:#|/pull/)(\d{1,9}))");
  const std::string text = pull.title + "\n" + pull.body;
  for (const auto& claim : phrase.find_all(text)) {
    for (const auto& found : number.find_all(claim[1])) add_once(numbers, *parse_number(found[1]));
  }
  if (const auto copied = pick::pr_in_subject(pull.title); copied && numbers.empty())
    numbers.push_back(*copied);
  return numbers;
}

}  // namespace backhaul::publish
