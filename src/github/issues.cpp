#include "github/issues.hpp"

#include <fmt/format.h>

#include "github/reading.hpp"

namespace backhaul::github {
namespace {

std::vector<ListedPull> pulls_among_issues(Client& client, const std::string& query,
                                           const std::string& label) {
  auto pulls = get_all(client, "issues?state=all" + query, [&](const Json& json) {
    if (!json.contains("pull_request") || (!label.empty() && !has(each(json, "labels", "name"), label)))
      return ListedPull{};
    return ListedPull{json.at("number").get<long>(), json.at("state") == "open",
                      parse_time(field(json, "/pull_request/merged_at")).value_or(0),
                      field(json, "/comments", 0L)};
  });
  std::erase_if(pulls, [](const ListedPull& pull) { return pull.number == 0; });
  return pulls;
}

}  // namespace

Strings list_labels(Client& client) {
  return get_all(client, "labels", [](const Json& json) { return json.at("name").get<std::string>(); });
}

void ensure_label(Client& client, const std::string& name, const std::string& description) {
  const auto exists = [&] { return client.find("labels/" + url_encode(name), [](const Json&) {}); };
  if (exists()) return;
  client.send(
      {.method = "POST",
       .path = "labels",
       .body = dump({{"name", name}, {"color", "1d76db"}, {"description", truncate(description, 100)}}),
       .took_effect = exists});
}

std::vector<ListedPull> pulls_with_label(Client& client, const std::string& label) {
  // GitHub reads a comma as "and another label".
  return pulls_among_issues(client, contains(label, ",") ? "" : "&labels=" + url_encode(label), label);
}

std::vector<ListedPull> pulls_in_milestone(Client& client, const std::string& title) {
  const auto milestones = get_all(client, "milestones?state=all", [](const Json& json) {
    return std::pair(json.at("title").get<std::string>(), json.at("number").get<long>());
  });
  Strings titles;
  for (const auto& [name, number] : milestones) {
    if (equal_ignoring_case(name, title))
      return pulls_among_issues(client, fmt::format("&milestone={}", number), "");
    titles.push_back(name);
  }
  const auto near = nearest(title, titles);
  throw Error(ErrorKind::usage, fmt::format("{} has no milestone '{}'", client.site().repository, title),
              near ? fmt::format("Did you mean '{}'?", *near) : "Give its title as GitHub shows it.");
}

}  // namespace backhaul::github
