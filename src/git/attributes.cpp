#include "git/attributes.hpp"

namespace backhaul::git {
namespace {

constexpr std::string_view attributes_file = ".gitattributes";

}  // namespace

std::map<std::string, Entry> attribute_files(const Objects& objects, const Oid& tree, const Strings& paths) {
  std::set<std::string> folders{""};
  for (const auto& path : paths) {
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      folders.insert(path.substr(0, slash + 1));
    }
  }
  std::map<std::string, Entry> files;
  for (std::string path : folders) {
    if (const auto entry = objects.leaf(tree, path.append(attributes_file))) files.emplace(path, *entry);
  }
  return files;
}

Attributes::Attributes(const Repository& repo, const Oid& tree, const Strings& paths, bool everywhere)
    : repo_(repo) {
  const Objects& objects = repo.objects();
  auto files = everywhere ? objects.files(tree) : attribute_files(objects, tree, paths);
  std::erase_if(files, [](const auto& file) {
    const std::string rooted = "/" + file.first;
    return !file.second.is_file() || !rooted.ends_with("/.gitattributes") || contains(rooted, "/../");
  });
  Oids ids;
  for (const auto& file : files) ids.push_back(file.second.id);
  objects.prefetch(ids);
  fs::create_directory(scratch_.path() / "tree");
  for (const auto& [path, entry] : files) {
    const std::string text = objects.blob(entry.id);
    write_file(scratch_.path() / "tree" / path, text);
    all_text_ += text;
  }
  all_text_ += read_if_present(repo.common_dir() / "info/attributes");
}

Call Attributes::around(Call call) const {
  call.work_tree = scratch_.path() / "tree";
  call.env["GIT_INDEX_FILE"] = scratch_.path() / "index";
  return call;
}

std::map<std::string, std::string> Attributes::values(const std::string& name, const Strings& paths) const {
  std::map<std::string, std::string> found;
  if (paths.empty() || !contains(all_text_, name + "=")) return found;
  const std::string nul(1, '\0');
  const Strings fields =
      split(repo_.run(around({{"check-attr", "-z", "--stdin", name}, join(paths, nul) + nul})), '\0');
  for (size_t i = 0; i + 2 < fields.size(); i += 3) {
    if (fields[i + 2] != "unspecified") found.emplace(fields[i], fields[i + 2]);
  }
  return found;
}

}  // namespace backhaul::git
