#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "policy/policy.hpp"
#include "policy/value.hpp"

/// The readers of a policy's larger parts, for `parse`.
namespace backhaul::policy {

/// `inherited`, with whichever of `generate`, `format`, `api` and `verify` that `owner` has in their place.
Steps read_steps(const Value& owner, Steps inherited);
/// `policy` must hold its steps and components already.
Branch read_branch(const Value& value, const Policy& policy);
/// `policy` must hold its steps and branches already.
PullRequestOptions read_pull_request(const Value& value, const Policy& policy);

/// Hands out the names within one list. A name that was written must be unique; one that was derived
/// gets a number if it is taken.
class UniqueNames {
public:
  explicit UniqueNames(const std::vector<Value>& items);

  std::string name_of(const Value& item, const std::string& derived);

private:
  std::set<std::string> taken_;
  std::map<std::string, int> last_number_;
};

}  // namespace backhaul::policy
