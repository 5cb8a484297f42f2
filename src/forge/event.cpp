#include "forge/event.hpp"

#include "forge/rest.hpp"
#include "http/json.hpp"

namespace backhaul::forge {

using http::field;

namespace {

void read_push(const Json& payload, Event& event) {
  constexpr std::string_view heads = "refs/heads/";
  const std::string ref = payload.at("ref");
  event.after = git::Oid(payload.at("after").get<std::string>());
  if (ref.starts_with(heads) && event.after != git::Oid()) event.branch = ref.substr(heads.size());
  const git::Oid before(field(payload, "/before", git::Oid().hex()));
  if (before != git::Oid() && !field(payload, "/forced", false)) event.before = before;
  for (const auto& commit : field(payload, "/commits", Json::array())) {
    event.commits.push_back({git::Oid(field(commit, "/id")), field(commit, "/message")});
  }
}

Event read_payload(const std::string& name, const Json& payload) {
  Event event{name, field(payload, "/action"), field(payload, "/repository/default_branch")};
  if (name == "push") {
    read_push(payload, event);
  } else if (name == "pull_request" || name == "pull_request_target") {
    const Json& pull = payload.at("pull_request");
    event.pr = pull.at("number").get<long>();
    event.label = field(payload, "/label/name");
    event.snapshot = {
        .merged = field(pull, "/merged", false),
        .merge_commit = field(pull, "/merge_commit_sha"),
        .commits = field(pull, "/commits", 1L),
        .labels = event.label.empty() ? http::each(pull, "labels", "name") : Strings{event.label}};
  } else if (name == "issue_comment") {
    if (!field<Json>(payload.at("issue"), "/pull_request").is_null())
      event.pr = payload["issue"].at("number").get<long>();
    event.comment = field(payload, "/comment/body");
    event.commenter = payload.at("comment").at("user").at("login");
    event.by_bot = is_bot(payload["comment"]["user"]);
    event.sender_may_push = field(payload, "/repository/permissions/push", false);
  } else if (name == "workflow_dispatch") {
    const Json inputs = field(payload, "/inputs", Json::object());
    for (const auto& input : inputs.items()) {
      if (input.value().is_null()) continue;
      event.inputs[input.key()] =
          input.value().is_string() ? input.value().get<std::string>() : input.value().dump();
    }
  }
  return event;
}

}  // namespace

Event parse_event(Kind kind, std::string name, const std::string& payload) {
  try {
    Json json = Json::parse(payload, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > 64) throw Error(ErrorKind::usage, "it nests too deeply", "");
      return true;
    });
    if (!json.is_object()) throw Error(ErrorKind::usage, "it is not an object", "");
    if (kind == Kind::gitea) translate_gitea_event(name, json);
    return read_payload(name, json);
  } catch (const Json::exception& error) {
    throw Error(ErrorKind::usage, error.what(), "");
  }
}

}  // namespace backhaul::forge
