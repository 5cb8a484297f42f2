#include "report/release.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/escape.hpp"
#include "report/json.hpp"

namespace backhaul::report {

std::string markdown_notes(const std::vector<history::Note>& notes, const std::string& previous_tag,
                           const std::string& comparison, size_t limit) {
  std::string text =
      previous_tag.empty() ? "## Changes\n\n" : fmt::format("## Changes since {}\n\n", md_text(previous_tag));
  const std::string ending = comparison.empty() ? "" : fmt::format("\nAll commits: {}\n", comparison);
  constexpr size_t room_for_count = 40;
  for (size_t at = 0; at < notes.size(); ++at) {
    const history::Note& note = notes[at];
    const std::string& name = note.login.empty() ? note.author : note.login;
    const std::string credit = name.empty() || name.ends_with("[bot]") ? ""
                               : note.login.empty()                    ? " by " + md_text(name)
                                                                       : " by @" + name;
    const std::string line = fmt::format("- {} ({}{}){}\n", md_text(note.change.title),
                                         note.change.reference(), note.partial ? ", in part" : "", credit);
    if (text.size() + line.size() + ending.size() + room_for_count > limit) {
      text += fmt::format("- and {} more\n", notes.size() - at);
      break;
    }
    text += line;
  }
  return text + (notes.empty() ? "None.\n" : "") + ending;
}

std::string terminal_report(const ReleaseResult& release, Style style) {
  std::string text = terminal_report(release.result, style);
  if (!release.tag.empty()) text += fmt::format("  {:<10}{}\n", "tag", one_line(release.tag));
  if (!release.url.empty())
    text += fmt::format("  {:<10}{}{}\n", "release", one_line(release.url), release.draft ? " (draft)" : "");
  if (release.draft) {
    text += fmt::format("  {:<10}Read the draft, then run `backhaul release {} {} --to {} --publish`.\n",
                        "next", one_line(shell_quote(release.component)),
                        one_line(shell_quote(release.version)), one_line(shell_quote(release.result.target)));
  }
  return release.notes.empty() ? text : text + "\n" + log_safe(release.notes);
}

std::string json_report(const ReleaseResult& release) {
  Json result = to_json(release.result);
  result["release"] = {{"component", release.component},  {"version", or_null(release.version)},
                       {"tag", or_null(release.tag)},     {"previous_tag", or_null(release.previous_tag)},
                       {"notes", or_null(release.notes)}, {"url", or_null(release.url)},
                       {"draft", release.draft},          {"latest", release.latest}};
  return json_document({{"results", Json::array({result})}});
}

}  // namespace backhaul::report
