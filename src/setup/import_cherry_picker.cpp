#include "setup/importers.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {

void import_cherry_picker(Draft& draft, const std::string& file, const std::string& text) {
  // The file is a flat list of texts and flags, of which two matter here.
  const auto setting = [&](const std::string& key) {
    const auto found =
        Pattern(R"((?m)^(?:\xEF\xBB\xBF)?[ \t]*)" + key + R"([ \t]*=[ \t]*["']?([^"'\s#]+))").find(text);
    return found ? std::string((*found)[1]) : "";
  };
  if (const std::string source = setting("default_branch"); !source.empty())
    draft.set({"source"}, source, file);
  if (setting("draft_pr") == "true") draft.set({"pull_request", "draft"}, true, file);
  if (draft.has_label_pattern()) return draft.skip(file, "its labels and titles, since the bot's are in use");
  // The tool's own conventions, which its users' habits and checks rely on.
  draft.add_label_pattern("^(?:needs backport to|backport) ([^ ]+)$", "$1", file);
  draft.set({"pull_request", "title"}, "[{target}] {title} (GH-{pr})", file);
}

}  // namespace backhaul::setup
