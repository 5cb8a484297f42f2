#include "saved/local_backport.hpp"

#include <fmt/format.h>

#include "saved/stored.hpp"
#include "util/branch_name.hpp"

namespace backhaul::saved {
namespace {

fs::path record_folder(const git::Repository& repo, const std::string& branch) {
  return repo.common_dir() / "backhaul/local" / branch_as_file_name(branch);
}

}  // namespace

void save_local_backport(const git::Repository& repo, const policy::Policy& policy, const Options& options,
                         const Backport& backport) {
  const fs::path folder = record_folder(repo, backport.plan.branch);
  PausedState state{backport.plan,
                    backport.candidate.value(),
                    options,
                    policy.file,
                    {.downstream_repo = policy.downstream_repo}};
  save_paused(folder / "state", state);
  Json steps = Json::array();
  for (const auto& step : backport.verification->steps) steps.push_back(report::to_json(step));
  const auto& repair = backport.repair;
  write_file(
      folder / "proof.json",
      dump({{"format", stored_format},
            {"tree", backport.verification->tree.hex()},
            {"by_person", state.candidate.by_person},
            {"repair",
             repair ? Json{{"attempts", repair->attempts}, {"explanation", repair->explanation}} : Json()},
            {"steps", steps}}));
}

LocalBackport load_local_backport(const git::Repository& repo, const std::string& branch) {
  const fs::path folder = record_folder(repo, branch);
  if (!is_branch_name(branch) || !fs::exists(folder / "proof.json") ||
      !repo.resolve("refs/heads/" + branch)) {
    throw Error(ErrorKind::usage,
                fmt::format("this clone has no backport '{}' that was made with --local", branch),
                "Name the branch that `backhaul pick --local` reported.");
  }
  LocalBackport local{load_paused(folder / "state")};
  read_stored(
      folder / "proof.json", [](const std::string& text) { return Json::parse(text); },
      [&](const Json& json) {
        local.tree = git::Oid(json.at("tree").get<std::string>());
        local.state.candidate.by_person = json.at("by_person");
        if (const Json repair = json.value("repair", Json()); !repair.is_null())
          local.repair = Repair{repair.at("attempts"), true, repair.at("explanation")};
        for (const auto& step : json.at("steps")) local.steps.push_back(report::step_from_json(step));
      });
  return local;
}

}  // namespace backhaul::saved
