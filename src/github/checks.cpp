#include "github/checks.hpp"

#include <fmt/format.h>

#include "github/reading.hpp"

namespace backhaul::github {
namespace {

Run parse_run(const Json& json) {
  return {json.at("id").get<long>(),        field(json, "/display_title", field(json, "/name")),
          json.at("status") == "completed", field(json, "/conclusion"),
          field(json, "/html_url"),         field(json, "/head_sha")};
}

Run parse_status(const Json& json) {
  const std::string state = json.at("state");
  return {0, field(json, "/context"), state != "pending", state, field(json, "/target_url")};
}

void sort_newest_first(std::vector<Run>& runs) {
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.id > b.id; });
}

}  // namespace

std::vector<Run> list_checks(Client& client, const std::string& commit) {
  auto checks = get_all(client, fmt::format("commits/{}/check-runs", commit), parse_run, "check_runs");
  sort_newest_first(checks);
  append(checks, get_all(client, fmt::format("commits/{}/status", commit), parse_status, "statuses"));
  return checks;
}

void post_verdict(Client& client, const Verdict& verdict) {
  const std::string_view title = truncate(verdict.title, 140);
  try {
    client.send({"POST", "check-runs",
                 dump({{"name", verdict.name},
                       {"head_sha", verdict.commit},
                       {"status", "completed"},
                       {"conclusion", verdict.conclusion},
                       {"output", {{"title", title}, {"summary", truncate(verdict.summary, 65000)}}}})});
  } catch (const Refusal&) {
    client.send({"POST", "statuses/" + verdict.commit,
                 dump({{"context", verdict.name},
                       {"state", verdict.conclusion == "failure" ? "failure" : "success"},
                       {"description", title}})});
  }
}

bool requires_signatures(Client& client, const std::string& branch) {
  try {
    const auto type_of = [](const Json& rule) { return field(rule, "/type"); };
    return has(get_all(client, "rules/branches/" + url_encode(branch), type_of), "required_signatures");
  } catch (const Error&) {
    return false;
  }
}

std::vector<Run> list_dispatched_runs(Client& client, const Dispatch& dispatch) {
  const std::string path = fmt::format("actions/workflows/{}/runs?event=workflow_dispatch&branch={}",
                                       url_encode(dispatch.workflow), url_encode(dispatch.branch));
  auto runs = get_all(client, path, parse_run, "workflow_runs", 1);
  sort_newest_first(runs);
  return runs;
}

std::optional<long> dispatch_workflow(Client& client, const Dispatch& dispatch,
                                      const std::function<bool()>& took_effect) {
  Json body{{"ref", dispatch.branch}, {"inputs", dispatch.inputs}};
  // GitHub Enterprise Server does not know this member.
  if (!client.site().api.ends_with("/api/v3")) body["return_run_details"] = true;
  std::optional<long> id;
  const auto read = [&](const Json& answer) {
    if (!answer.is_null()) id = answer.at("workflow_run_id").get<long>();
  };
  client.send({"POST", fmt::format("actions/workflows/{}/dispatches", url_encode(dispatch.workflow)),
               dump(body), read, took_effect});
  return id;
}

Run get_workflow_run(Client& client, long id) {
  return get_one(client, fmt::format("actions/runs/{}", id), parse_run);
}

}  // namespace backhaul::github
