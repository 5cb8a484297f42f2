#include "saved/paused_state.hpp"

#include "saved/stored.hpp"

namespace backhaul::saved {
namespace {

Json store_entry(const std::optional<git::Entry>& entry) {
  return entry ? Json{{"mode", entry->mode}, {"id", entry->id.hex()}} : Json();
}

git::Oid load_id(const Json& json) {
  return git::Oid(json.get<std::string>());
}

std::optional<git::Entry> load_entry(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(git::Entry{json.at("mode"), load_id(json.at("id"))});
}

Json store_work(const Composition& work) {
  Json json{{"head", work.head.hex()},     {"remaining", report::to_json(work.remaining)},
            {"held", work.held},           {"marked_tree", work.marked_tree.hex()},
            {"signoff", work.signoff},     {"conflicts", Json::array()},
            {"resolutions", Json::array()}};
  for (const auto& one : work.conflicts) {
    json["conflicts"].push_back({{"path", one.path},
                                 {"kind", git::conflict_kind_name(one.kind)},
                                 {"base", store_entry(one.base)},
                                 {"target", store_entry(one.target)},
                                 {"source", store_entry(one.source)}});
  }
  for (const auto& one : work.resolutions) {
    Json excerpts = Json::array();
    for (const auto& excerpt : one.excerpts) {
      Strings sides{excerpt.base, excerpt.target, excerpt.source, excerpt.result};
      for (auto& side : sides) side = truncate(side, 2000);
      excerpts.push_back(sides);
    }
    json["resolutions"].push_back({{"path", one.path},
                                   {"rule", one.name()},
                                   {"needs_review", one.needs_review},
                                   {"detail", one.detail},
                                   {"dropped", one.dropped},
                                   {"excerpts", excerpts}});
  }
  return json;
}

Composition load_work(const Json& json) {
  Composition work{.head = load_id(json.at("head")),
                   .remaining = load_ids(json.at("remaining")),
                   .held = json.at("held"),
                   .marked_tree = load_id(json.at("marked_tree")),
                   .signoff = json.at("signoff")};
  for (const auto& one : json.at("conflicts")) {
    work.conflicts.push_back({one.at("path"),
                              git::conflict_kind_name.parse(one.at("kind").get<std::string>())
                                  .value_or(git::ConflictKind::unknown),
                              load_entry(one.at("base")), load_entry(one.at("target")),
                              load_entry(one.at("source"))});
  }
  for (const auto& one : json.at("resolutions")) {
    work.resolutions.push_back(
        {one.at("path"), Rule::text_merge, one.at("needs_review"), one.at("detail"), one.at("dropped")});
    Resolution& resolution = work.resolutions.back();
    for (const auto& name : split(one.at("rule").get<std::string>(), '+')) {
      if (const auto text_rule = textmerge::rule_name.parse(name)) {
        resolution.text_rules.push_back(*text_rule);
      } else {
        resolution.rule = rule_name.parse(name).value_or(Rule::manual);
      }
    }
    for (const auto& sides : one.at("excerpts"))
      work.resolutions.back().excerpts.push_back({sides.at(0), sides.at(1), sides.at(2), sides.at(3)});
  }
  return work;
}

}  // namespace

// CBOR rather than JSON text, which cannot hold a path that is not UTF-8.
void save_paused(const fs::path& file, const PausedState& state) {
  Strings regenerated;
  for (const auto& glob : state.candidate.regenerated) regenerated.push_back(glob.text());
  std::string bytes;
  Json::to_cbor({{"format", stored_format},
                 {"target", state.plan.target.name},
                 {"branch", state.plan.branch},
                 {"base", state.candidate.base.hex()},
                 {"sources", store_changes(state.plan.sources)},
                 {"warnings", state.candidate.warnings},
                 {"work", store_work(state.candidate.work)},
                 {"regenerated", regenerated},
                 {"by_person", state.candidate.by_person},
                 {"published", report::to_json(state.published)},
                 {"options", store_options(state.options)},
                 {"policy_name", state.policy.name},
                 {"policy", state.policy.text},
                 {"local", state.settings.local},
                 {"remote", state.settings.remote},
                 {"repository", state.settings.repository},
                 {"forge", state.settings.forge},
                 {"downstream_repo", state.settings.downstream_repo}},
                bytes);
  write_file(file, bytes);
}

PausedState load_paused(const fs::path& file) {
  PausedState state;
  read_stored(
      file, [](const std::string& bytes) { return Json::from_cbor(bytes); },
      [&](const Json& json) {
        state = {.options = load_options(json.at("options")),
                 .policy = {json.at("policy_name"), json.at("policy")},
                 .settings = {.repository = json.at("repository"),
                              .remote = json.at("remote"),
                              .forge = json.value("forge", ""),
                              .local = json.at("local"),
                              .downstream_repo = json.value("downstream_repo", "")}};
        state.plan = {.target = policy::Branch{.name = json.at("target")}.target(),
                      .base = load_id(json.at("base")),
                      .sources = load_changes(json.at("sources")),
                      .branch = json.at("branch")};
        state.candidate = {
            .base = *state.plan.base, .work = load_work(json.at("work")), .warnings = json.at("warnings")};
        state.candidate.by_person = json.value("by_person", false);
        state.published = load_ids(json.value("published", Json::array()));
        for (const auto& text : json.at("regenerated").get<Strings>())
          state.candidate.regenerated.emplace_back(text);
      });
  return state;
}

}  // namespace backhaul::saved
