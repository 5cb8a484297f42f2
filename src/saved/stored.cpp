#include "saved/stored.hpp"

#include <fmt/format.h>

namespace backhaul::saved {

git::Oids load_ids(const Json& json) {
  git::Oids ids;
  for (const auto& hex : json.get<Strings>()) ids.emplace_back(hex);
  return ids;
}

Json store_changes(const Changes& changes) {
  Json json = Json::array();
  for (const auto& change : changes) {
    json.push_back({{"pr", report::or_null(change.pr)},
                    {"commits", report::to_json(change.commits)},
                    {"title", change.title}});
  }
  return json;
}

Changes load_changes(const Json& json) {
  Changes changes;
  for (const auto& item : json) {
    changes.push_back({item.at("pr").is_null() ? std::nullopt : std::optional(item["pr"].get<long>()),
                       load_ids(item.at("commits")), item.at("title")});
    static_cast<void>(item["commits"].at(0));  // A change has a commit.
  }
  return changes;
}

Json store_options(const Options& options) {
  return {{"no_steps", options.no_steps},
          {"draft", options.draft},
          {"signoff", options.signoff},
          {"infer", options.infer},
          {"repair", options.repair},
          {"allow_api_removal", options.allow_api_removal},
          {"install_toolkit", options.install_toolkit},
          {"refresh", options.refresh},
          {"queued", options.queued},
          {"allow_unpublished", options.allow_unpublished}};
}

Options load_options(const Json& json) {
  return {.no_steps = json.at("no_steps"),
          .draft = json.at("draft"),
          .signoff = json.at("signoff"),
          .infer = json.at("infer"),
          .repair = json.value("repair", true),
          .allow_api_removal = json.at("allow_api_removal"),
          .install_toolkit = json.at("install_toolkit"),
          .refresh = json.at("refresh"),
          .queued = json.at("queued"),
          .allow_unpublished = json.value("allow_unpublished", false)};
}

void read_stored(const fs::path& file, const std::function<Json(const std::string&)>& decode,
                 const std::function<void(const Json&)>& read) {
  const std::string bytes = read_file(file, size_t{16} << 20U);
  const auto damaged = [&](std::string_view why) {
    return Error(ErrorKind::usage,
                 fmt::format("{} is damaged or not backhaul's: {}", file.string(), truncate(why, 300)),
                 "Make it again. A paused backport can be dropped with `backhaul abort`.");
  };
  try {
    const Json json = decode(bytes);
    if (json.at("format") != stored_format) {
      throw Error(ErrorKind::usage,
                  fmt::format("{} is in a format that this release does not know", file.string()),
                  "Upgrade backhaul.");
    }
    read(json);
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::git) throw;
    throw damaged(error.what());
  }
}

}  // namespace backhaul::saved
