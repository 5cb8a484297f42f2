#include "github/releases.hpp"

#include <fmt/format.h>

#include "github/reading.hpp"

namespace backhaul::github {
namespace {

Release parse_release(const Json& json) {
  return {json.at("id").get<long>(), json.at("tag_name").get<std::string>(), field(json, "/html_url"),
          field(json, "/draft", false)};
}

/// A string, which GitHub takes to be "true" when it is left out.
const char* make_latest(bool latest) {
  return latest ? "true" : "false";
}

}  // namespace

std::optional<Release> find_release(Client& client, const std::string& tag) {
  // Asking by tag finds no draft.
  for (const auto& release : get_all(client, "releases", parse_release)) {
    if (release.tag == tag) return release;
  }
  return std::nullopt;
}

Release create_release(Client& client, const NewRelease& wanted) {
  std::optional<Release> release;
  Json body{{"tag_name", wanted.tag},
            {"name", wanted.name},
            {"body", wanted.notes},
            {"draft", wanted.draft},
            {"prerelease", wanted.pre_release}};
  // A draft cannot be the latest release, and GitHub may refuse a request that says it is.
  if (!wanted.draft || !wanted.latest) body["make_latest"] = make_latest(wanted.latest);
  client.send({"POST", "releases", dump(body), [&](const Json& answer) { release = parse_release(answer); },
               [&] { return (release = find_release(client, wanted.tag)).has_value(); }});
  return release.value();
}

Release publish_release(Client& client, const Release& draft, bool latest) {
  Release release;
  client.send({"PATCH", fmt::format("releases/{}", draft.id),
               dump({{"tag_name", draft.tag}, {"draft", false}, {"make_latest", make_latest(latest)}}),
               [&](const Json& answer) { release = parse_release(answer); }});
  return release;
}

}  // namespace backhaul::github
