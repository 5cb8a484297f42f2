#include "model/result.hpp"

#include <algorithm>

#include "util/pattern.hpp"

namespace backhaul {
namespace {

/// True also of a file that no change is known to touch, since any of them may be the cause.
bool may_touch(const Change& change, const ComparedFile* file) {
  return file == nullptr || file->commits.empty() ||
         std::ranges::any_of(change.commits, [&](const git::Oid& id) { return has(file->commits, id); });
}

}  // namespace

bool Result::lacks_prerequisites() const {
  return !prerequisites.empty() && !has(commits_of(sources), prerequisites.back().commits.back());
}

const ComparedFile* Result::compared_file(const std::string& path) const {
  auto found = std::ranges::lower_bound(files, path, {}, &ComparedFile::path);
  if (found == files.end() || found->path != path)
    found = std::ranges::find(files, path, &ComparedFile::source_path);
  return found == files.end() || path.empty() ? nullptr : &*found;
}

const Change* Result::change_of(const Resolution& resolution) const {
  const auto found = std::ranges::find_if(sources, [&](const Change& change) {
    return resolution.commit && has(change.commits, *resolution.commit);
  });
  return found == sources.end() ? nullptr : &*found;
}

bool Result::is_about(const Change& change, const Resolution& resolution) const {
  return resolution.commit ? has(change.commits, *resolution.commit)
                           : may_touch(change, compared_file(resolution.path));
}

bool Result::is_about(const Change& change, const Concern& concern) const {
  if (!concern.path.empty()) return may_touch(change, compared_file(concern.path));
  static const Pattern reference(R"(#\d+|\b[0-9a-f]{7,}\b)");
  Strings named;
  for (const auto& found : reference.find_all(concern.detail)) named.emplace_back(found[0]);
  const auto is_named = [&](const Change& one) { return has(named, one.reference()); };
  return is_named(change) || std::ranges::none_of(sources, is_named);
}

}  // namespace backhaul
