#include <fmt/format.h>

#include "forge/rest.hpp"
#include "http/json.hpp"

namespace backhaul::forge {
namespace {

constexpr size_t max_assignees = 10;

class Writer {
public:
  Writer(http::Client& client, long number, std::function<bool(const Refusal&)> is_about_names)
      : client_(client), number_(number), is_about_names_(std::move(is_about_names)) {}

  /// Returns the server's refusal, if any. Other failures become warnings.
  std::optional<std::string> send(const char* method, const std::string& path, const Json& body,
                                  std::function<void(const Json&)> read = {}) {
    try {
      client_.send({method, replace_all(path, "{}", std::to_string(number_)), body, std::move(read)});
    } catch (const Refusal& refusal) {
      // Anything else may go differently with another token.
      settled = settled && is_about_names_(refusal);
      return refusal.what();
    } catch (const Error& error) {
      warnings.push_back(
          fmt::format("the pull request's metadata is incomplete; run again to finish it: {}", error.what()));
      settled = false;
    }
    return std::nullopt;
  }

  void set(std::string_view what, const char* method, const std::string& path, const Json& body,
           std::function<void(const Json&)> read = {}) {
    if (const auto refusal = send(method, path, body, std::move(read)))
      warnings.push_back(fmt::format("could not {}: {}", what, *refusal));
  }

  /// One name that the server refuses fails the whole request, so then each goes alone.
  void request_reviews(const char* key, const Strings& names) {
    const std::string path = "pulls/{}/requested_reviewers";
    if (names.size() > 1 && !send("POST", path, {{key, names}})) return;
    for (const auto& name : names) set("request a review from " + name, "POST", path, {{key, Strings{name}}});
  }

  Strings warnings;
  bool settled = true;

private:
  http::Client& client_;
  long number_;
  std::function<bool(const Refusal&)> is_about_names_;
};

}  // namespace

Strings RestForge::add_metadata(const PullRequest& pull, Metadata metadata,
                                const std::string& body_when_done) {
  Writer writer(client_, pull.number, [&](const Refusal& refusal) { return is_about_names(refusal); });
  std::erase_if(metadata.reviewers, [&](const auto& name) { return equal_ignoring_case(name, pull.author); });
  writer.request_reviews("reviewers", metadata.reviewers);
  writer.request_reviews("team_reviewers", metadata.team_reviewers);

  // One request sets the rest. It replaces the lists, so they start from what is there.
  add_ignoring_case(metadata.labels, pull.labels);
  add_ignoring_case(metadata.assignees, pull.assignees);
  metadata.assignees.resize(std::min(metadata.assignees.size(), max_assignees));
  if (pull.milestone) metadata.milestone.reset();
  Json all = Json::object();
  if (!metadata.labels.empty()) all["labels"] = metadata.labels;
  if (!metadata.assignees.empty()) all["assignees"] = metadata.assignees;
  if (metadata.milestone) all["milestone"] = *metadata.milestone;
  if (writer.settled) all["body"] = body_when_done;
  const auto read_back = [&](const Json& issue) {
    Strings lost;
    const auto compare = [&](const Strings& wanted, const Strings& got) {
      std::copy_if(wanted.begin(), wanted.end(), std::back_inserter(lost),
                   [&](const auto& name) { return !has_ignoring_case(got, name); });
    };
    compare(metadata.labels, http::each(issue, "labels", "name"));
    compare(metadata.assignees, http::each(issue, "assignees", "login"));
    if (metadata.milestone && milestone_id(http::field<Json>(issue, "/milestone")) == 0)
      lost.emplace_back("the milestone");
    if (!lost.empty())
      writer.warnings.push_back(
          fmt::format("{} did not set {}; that takes push access, and an assignee must have access too",
                      capabilities().name, summarise(lost)));
  };
  if (writer.send("PATCH", "issues/{}", all, read_back)) {
    // One value that the server refuses fails the whole request. Added alone, an assignee is dropped
    // silently.
    if (all.contains("labels"))
      writer.set("add labels", "POST", "issues/{}/labels", {{"labels", metadata.labels}});
    if (metadata.milestone)
      writer.set("set the milestone", "PATCH", "issues/{}", {{"milestone", *metadata.milestone}});
    if (all.contains("assignees"))
      writer.set("add assignees", "POST", "issues/{}/assignees", {{"assignees", metadata.assignees}},
                 read_back);
    if (writer.settled) writer.set("update the body", "PATCH", "pulls/{}", {{"body", body_when_done}});
  }
  return writer.warnings;
}

}  // namespace backhaul::forge
