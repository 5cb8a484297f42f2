#include "ci/event.hpp"

#include <fmt/format.h>

#include "http/json.hpp"
#include "util/files.hpp"
#include "util/pattern.hpp"

namespace backhaul::ci {
namespace {

using http::field;
constexpr size_t max_payload = size_t{32} << 20U;  // GitHub's own limit is 25 MB.

void read_push(const Json& payload, Event& event) {
  constexpr std::string_view heads = "refs/heads/";
  const std::string ref = payload.at("ref");
  event.after = git::Oid(payload.at("after").get<std::string>());
  if (ref.starts_with(heads) && event.after != git::Oid()) event.branch = ref.substr(heads.size());
  const git::Oid before(field(payload, "/before", git::Oid().hex()));
  if (before != git::Oid() && !field(payload, "/forced", false)) event.before = before;
  for (const auto& commit : field(payload, "/commits", Json::array())) {
    event.commits.push_back(
        {git::Oid(field(commit, "/id")), std::string(first_line(field(commit, "/message")))});
  }
}

Event parse_event(const std::string& name, const std::string& text) {
  const Json payload = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 64) throw Error(ErrorKind::usage, "it nests too deeply", "");
    return true;
  });
  if (!payload.is_object()) throw Error(ErrorKind::usage, "it is not an object", "");
  Event event{name, field(payload, "/action"), field(payload, "/repository/default_branch")};
  if (name == "push") {
    read_push(payload, event);
  } else if (name == "pull_request" || name == "pull_request_target") {
    event.pr = payload.at("pull_request").at("number").get<long>();
    event.label = field(payload, "/label/name");
    const Json& pull = payload["pull_request"];
    event.snapshot = {
        .merged = field(pull, "/merged", false),
        .merge_commit = field(pull, "/merge_commit_sha"),
        .commits = field(pull, "/commits", 1L),
        .labels = event.action == "labeled" ? Strings{event.label} : http::each(pull, "labels", "name")};
  } else if (name == "issue_comment") {
    if (!field<Json>(payload.at("issue"), "/pull_request").is_null())
      event.pr = payload["issue"].at("number").get<long>();
    event.comment = field(payload, "/comment/body");
    event.commenter = payload.at("comment").at("user").at("login");
    event.by_bot = event.commenter.ends_with("[bot]") || field(payload, "/comment/user/type") == "Bot";
  } else if (name == "workflow_dispatch") {
    const Json inputs = field(payload, "/inputs", Json::object());
    for (const auto& input : inputs.items()) {
      if (input.value().is_null()) continue;
      event.inputs[input.key()] =
          input.value().is_string() ? input.value().get<std::string>() : dump(input.value());
    }
  }
  return event;
}

}  // namespace

Event read_event(const Environment& environment) {
  const auto name = lookup(environment, "GITHUB_EVENT_NAME");
  const auto path = lookup(environment, "GITHUB_EVENT_PATH");
  if (!name || !path) {
    throw Error(ErrorKind::usage, "there is no event: GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set",
                "`backhaul bot` is for GitHub Actions. Elsewhere, use `backhaul pick 123` or `backhaul pick "
                "--pending`.");
  }
  const std::string text = read_file(*path, max_payload);
  const auto malformed = [&](const std::exception& cause) {
    return Error(ErrorKind::usage,
                 fmt::format("{} is not a {} event: {}", *path, *name, truncate(cause.what(), 200)),
                 "Check that GITHUB_EVENT_NAME and GITHUB_EVENT_PATH belong together.");
  };
  try {
    return parse_event(*name, text);
  } catch (const Json::exception& error) {
    throw malformed(error);
  } catch (const Error& error) {
    throw malformed(error);
  }
}

Strings words_of(std::string_view text) {
  static const Pattern word(R"([^\s,]+)");
  Strings words;
  for (const auto& found : word.find_all(text)) words.emplace_back(found[0]);
  return words;
}

std::optional<Strings> parse_command(std::string_view comment) {
  static const Pattern not_shown(
      R"((?ms)<!--.*?(?:-->|\z)|^ {0,3}```.*?(?:^ {0,3}```|\z)|^ {0,3}~~~.*?(?:^ {0,3}~~~|\z))");
  static const Pattern command(R"((?m)^/backport(?:[ \t]([^\r\n]*))?\r?$)");
  const std::string shown = not_shown.replace(std::string(trim(comment)), " ");
  std::optional<Strings> branches;
  for (const auto& found : command.find_all(shown)) {
    if (!branches) branches.emplace();
    for (const auto& word : words_of(replace_all(found[1], "`", " "))) add_once(*branches, word);
  }
  return branches;
}

}  // namespace backhaul::ci
