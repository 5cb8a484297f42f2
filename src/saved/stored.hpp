#pragma once

#include <functional>
#include <map>

#include "model/options.hpp"
#include "model/result.hpp"
#include "policy/policy.hpp"
#include "util/json.hpp"

/// What backhaul keeps on disk. docs/formats.md describes it.
namespace backhaul::saved {

/// A place in a document that is being read or written. Each stored type has one `transfer`, which lists its
/// members for both directions, so that nothing can be written and then forgotten.
struct Stored {
  Json& json;
  bool is_read;

  template <typename T>
  void member(const char* name, T& value) const {
    transfer(Stored{is_read ? json.at(name) : json[name], is_read}, value);
  }
  /// A member that earlier releases did not write. Without it, `value` stays as it is.
  template <typename T>
  void newer_member(const char* name, T& value) const {
    if (!is_read || json.contains(name)) member(name, value);
  }
  template <typename Enum, size_t Count>
  void member(const char* name, Enum& value, const Names<Enum, Count>& names, Enum unknown) const {
    std::string text = names(value);
    member(name, text);
    value = names.parse(text).value_or(unknown);
  }
};

template <typename T>
requires std::is_arithmetic_v<T> || std::is_same_v<T, std::string>
void transfer(Stored at, T& value) {
  if (at.is_read) {
    at.json.get_to(value);
  } else {
    at.json = value;
  }
}

template <typename T>
void transfer(Stored at, std::optional<T>& value) {
  if (at.is_read && !at.json.is_null()) value.emplace();
  if (value) transfer(at, *value);
}

template <typename T>
void transfer(Stored at, std::vector<T>& items) {
  if (at.is_read) {
    items.clear();
    for (Json& item : at.json.get_ref<Json::array_t&>()) transfer(Stored{item, true}, items.emplace_back());
  } else {
    at.json = Json::array();
    for (T& item : items) transfer(Stored{at.json.emplace_back(), false}, item);
  }
}

void transfer(Stored at, git::Oid& id);
void transfer(Stored at, std::map<git::Oid, git::Oid>& ids);
/// Without its pull request, which is read from the forge again.
void transfer(Stored at, Change& change);
void transfer(Stored at, Options& options);
void transfer(Stored at, StepResult& step);
void transfer(Stored at, Repair& repair);

/// CBOR can hold a path that is not UTF-8, which JSON text cannot.
enum class Encoding { text, cbor };

void write_stored(const fs::path& file, Encoding encoding, const std::function<void(Stored)>& members);
/// Whatever is wrong with the document becomes a usage error that names the file.
void read_stored(const fs::path& file, Encoding encoding, const std::function<void(Stored)>& members);

}  // namespace backhaul::saved
