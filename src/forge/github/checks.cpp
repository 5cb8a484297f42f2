#include <fmt/format.h>

#include "forge/github/github.hpp"
#include "http/json.hpp"

namespace backhaul::forge {

using http::dump;
using http::field;
using http::get_all;
using http::url_encode;

namespace {

Check parse_run(const Json& json) {
  const std::string conclusion = field(json, "/conclusion");
  return {json.at("id").get<long>(),
          field(json, "/display_title", field(json, "/name")),
          json.at("status") == "completed" ? state_of(conclusion) : Check::State::running,
          conclusion,
          field(json, "/html_url"),
          field(json, "/head_sha")};
}

std::vector<Check> newest_first(std::vector<Check> runs) {
  std::sort(runs.begin(), runs.end(), [](const Check& a, const Check& b) { return a.id > b.id; });
  return runs;
}

}  // namespace

std::vector<Check> GitHub::list_checks(const std::string& commit) {
  auto checks =
      newest_first(get_all(client(), fmt::format("commits/{}/check-runs", commit), parse_run, "check_runs"));
  append(checks, RestForge::list_checks(commit));
  return checks;
}

void GitHub::post_check(const NewCheck& check) {
  const char* conclusion = check.state == Check::State::failure   ? "failure"
                           : check.state == Check::State::neutral ? "neutral"
                                                                  : "success";
  const Json output{{"title", truncate(check.title, 140)}, {"summary", truncate(check.summary, 65000)}};
  try {
    client().send({"POST", "check-runs",
                   dump({{"name", check.name},
                         {"head_sha", check.commit},
                         {"status", "completed"},
                         {"conclusion", conclusion},
                         {"output", output}})});
  } catch (const Refusal&) {
    RestForge::post_check(check);  // Only Apps may make check runs.
  }
}

std::vector<Check> GitHub::list_dispatched_runs(const Dispatch& dispatch) {
  const std::string path = fmt::format("actions/workflows/{}/runs?event=workflow_dispatch&branch={}",
                                       url_encode(dispatch.workflow), url_encode(dispatch.branch));
  return newest_first(get_all(client(), path, parse_run, "workflow_runs", 1));
}

std::optional<long> GitHub::dispatch_workflow(const Dispatch& dispatch,
                                              const std::function<bool()>& took_effect) {
  Json body{{"ref", dispatch.branch}, {"inputs", dispatch.inputs}};
  if (!site().is_enterprise_server()) body["return_run_details"] = true;
  std::optional<long> id;
  const auto read = [&](const Json& answer) {
    if (!answer.is_null()) id = answer.at("workflow_run_id").get<long>();
  };
  client().send({"POST", fmt::format("actions/workflows/{}/dispatches", url_encode(dispatch.workflow)),
                 dump(body), read, took_effect});
  return id;
}

Check GitHub::get_workflow_run(long id) {
  return get_one(client(), fmt::format("actions/runs/{}", id), parse_run);
}

}  // namespace backhaul::forge
