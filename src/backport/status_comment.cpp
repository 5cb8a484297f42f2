#include "backport/status_comment.hpp"

#include <fmt/format.h>

#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::backport {
namespace {

constexpr std::string_view comment_start = "<!-- backhaul:status -->";

/// Unlike a report, the comment has a word of its own for `waiting`.
constexpr Names<Status, 8> state_name{
    {"clean", "resolved", "present", "open", "skipped", "conflict", "failed", "waiting"}};

std::string comment_text(const std::map<std::string, Section>& sections, size_t limit) {
  std::string text(comment_start);
  const size_t room = (limit - 500) / sections.size();
  for (const auto& [target, section] : sections) {
    // A branch's name cannot hold `~`, so that stands for the `>` that could close the comment.
    text += fmt::format("\n<!-- backhaul:target {} -->\n\n{}\n\n<!-- backhaul:state {}{} -->\n",
                        replace_all(target, ">", "~"),
                        truncate(trim(section.text), room - std::min(room, target.size() + 100)),
                        state_name(section.status), section.links_backport ? " linked" : "");
  }
  return text;
}

Section read_section(std::string_view text) {
  static const Pattern state(R"(\n<!-- backhaul:state (\w+)( linked)? -->\z)");
  if (const auto found = state.find(text)) {
    return {std::string(trim({text.begin(), (*found)[0].begin()})),
            state_name.parse((*found)[1]).value_or(Status::skipped), !(*found)[2].empty()};
  }
  // Release 0.1.0 wrote no state, so its words have to tell.
  const std::string_view line = first_line(text);
  return {std::string(text),
          contains(line, "**waits**")       ? Status::waiting
          : contains(line, "**conflicts**") ? Status::conflict
                                            : Status::skipped,
          contains(line, "/pull/")};
}

/// Returns whether it posted a new comment.
bool write_sections(forge::Forge& forge, long number, const std::map<std::string, Section>& updates,
                    const std::vector<forge::Comment>& own) {
  auto sections = read_sections(own);
  for (const auto& [target, update] : updates) {
    const bool is_news =
        !has({Status::present, Status::skipped, Status::waiting, Status::open}, update.status);
    if (is_news || !sections[target].links_backport) sections[target] = update;
  }
  const std::string body = comment_text(sections, forge.capabilities().max_body);
  if (own.empty()) {
    forge.post_comment(number, body);
    return true;
  }
  if (trim(own[0].body) != trim(body)) forge.edit_comment(own[0].id, body);
  for (size_t i = 1; i < own.size(); ++i) forge.delete_comment(own[i].id);
  return false;
}

}  // namespace

bool is_status_comment(std::string_view body) {
  return body.starts_with(comment_start);
}

std::vector<forge::Comment> status_comments(forge::Forge& forge, std::vector<forge::Comment> comments) {
  std::erase_if(comments, [&](const forge::Comment& comment) {
    return !is_status_comment(comment.body) ||
           !(comment.by_bot || comment.by_insider || forge.current_user() == comment.author ||
             forge.is_known_writer(comment.author));
  });
  return comments;
}

std::map<std::string, Section> read_sections(const std::vector<forge::Comment>& comments) {
  static const Pattern heading(R"((?m)^<!-- backhaul:target (.+) -->\r?$)");
  std::map<std::string, Section> sections;
  for (const auto& comment : comments) {
    const std::string_view body = comment.body;
    const auto headings = heading.find_all(body);
    for (size_t i = 0; i < headings.size(); ++i) {
      const char* end = i + 1 < headings.size() ? headings[i + 1][0].data() : body.end();
      sections.emplace(replace_all(headings[i][1], "~", ">"),
                       read_section(trim({headings[i][0].end(), end})));
    }
  }
  return sections;
}

void update_status_comment(forge::Forge& forge, long number, const std::map<std::string, Section>& updates,
                           Others others) {
  const auto read_own = [&] { return status_comments(forge, forge.list_comments(number)); };
  const bool posted = write_sections(forge, number, updates,
                                     others == Others::none ? std::vector<forge::Comment>() : read_own());
  if (!posted || others != Others::racing) return;
  // The run that opened the backport may be about to post too. Of two comments, the older one stays.
  pause_for(std::chrono::milliseconds(1500));
  if (const auto own = read_own(); own.size() > 1) write_sections(forge, number, updates, own);
}

}  // namespace backhaul::backport
