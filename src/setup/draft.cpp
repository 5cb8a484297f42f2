#include "setup/draft.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "policy/load.hpp"
#include "util/error.hpp"

namespace backhaul::setup {
namespace {

void emit(YAML::Emitter& out, const Json& value) {
  // Other readers of YAML take a bare 3.10 for a number.
  static const Pattern like_a_number(R"(^[\d.]+$)");
  if (value.is_object()) {
    out << (value.empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& item : value.items()) {
      emit(out, item.key());
      emit(out, item.value());
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const auto& item : value) emit(out, item);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    if (like_a_number.matches(value.get<std::string>())) out << YAML::SingleQuoted;
    out << value.get<std::string>();
  } else if (value.is_boolean()) {
    out << value.get<bool>();
  } else {
    out << value.dump();
  }
}

}  // namespace

void Draft::set(const Strings& path, const Json& value, const std::string& origin) {
  const Json before = policy_;
  Json* place = &policy_;
  for (const auto& key : path) place = &(*place)[key];
  *place = value;
  try {
    policy::parse(yaml(), "policy");
  } catch (const Error& error) {
    static const Pattern position(R"(^policy:\d+: )");
    policy_ = before;
    skip(origin, position.replace(error.what(), ""));
  }
}

void Draft::add_branch(const std::string& name, const std::string& label, const std::string& origin) {
  if (!has(branches, name)) return skip(origin, fmt::format("there is no branch '{}'", name));
  Json branch = policy_.value("branches", Json::object()).value(name, Json::object());
  if (!label.empty()) branch["labels"].push_back(label);
  set({"branches", name}, branch, origin);
}

void Draft::skip(const std::string& origin, const std::string& why) {
  add_once(notes, fmt::format("not imported from {}: {}", origin, why));
}

Strings Draft::listed_branches() const {
  Strings names;
  const Json listed = policy_.value("branches", Json::object());
  for (const auto& item : listed.items()) names.push_back(item.key());
  return names;
}

std::string Draft::yaml() const {
  YAML::Emitter out;
  emit(out, policy_);
  return std::string(out.c_str()) + "\n";
}

}  // namespace backhaul::setup
