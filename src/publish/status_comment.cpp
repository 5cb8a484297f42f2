#include "publish/status_comment.hpp"

#include <fmt/format.h>

#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::publish {
namespace {

constexpr std::string_view comment_start = "<!-- backhaul:status -->";

std::string comment_text(const std::map<std::string, std::string>& sections) {
  std::string text(comment_start);
  const size_t room = (github::max_body - 500) / sections.size();
  for (const auto& [target, section] : sections) {
    text += fmt::format("\n<!-- backhaul:target {} -->\n\n{}\n", replace_all(target, ">", "~"),
                        truncate(section, room - std::min(room, target.size() + 40)));
  }
  return text;
}

/// Returns whether it posted a new comment.
bool write_sections(github::Client& client, long number, const std::vector<Section>& updates,
                    const std::vector<github::Comment>& own) {
  std::map<std::string, std::string> sections;
  for (const auto& comment : own) sections.merge(read_sections(comment.body));
  for (const auto& update : updates) {
    std::string& text = sections[update.target];
    if (!update.yields_to_link || !contains(first_line(text), "/pull/")) text = trim(update.text);
  }
  const std::string body = comment_text(sections);
  if (own.empty()) {
    github::post_comment(client, number, body);
    return true;
  }
  if (trim(own[0].body) != trim(body)) github::edit_comment(client, own[0].id, body);
  for (size_t i = 1; i < own.size(); ++i) github::delete_comment(client, own[i].id);
  return false;
}

}  // namespace

bool is_status_comment(std::string_view body) {
  return body.starts_with(comment_start);
}

std::map<std::string, std::string> read_sections(std::string_view body) {
  // A branch's name cannot hold `~`, so that stands for the `>` that could close the comment.
  static const Pattern heading(R"((?m)^<!-- backhaul:target (.+) -->\r?$)");
  const auto headings = heading.find_all(body);
  std::map<std::string, std::string> sections;
  for (size_t i = 0; i < headings.size(); ++i) {
    const char* end = i + 1 < headings.size() ? headings[i + 1][0].data() : body.end();
    sections[replace_all(headings[i][1], "~", ">")] = trim(std::string_view(headings[i][0].end(), end));
  }
  return sections;
}

std::vector<github::Comment> find_status_comments(github::Client& client, long number) {
  auto comments = github::list_comments(client, number);
  std::erase_if(comments, [&](const github::Comment& comment) {
    return !is_status_comment(comment.body) ||
           !(comment.by_bot || comment.by_insider || github::current_user(client) == comment.author);
  });
  return comments;
}

void update_status_comment(github::Client& client, long number, const std::vector<Section>& sections,
                           Others others) {
  const auto own =
      others == Others::none ? std::vector<github::Comment>() : find_status_comments(client, number);
  if (!write_sections(client, number, sections, own) || others != Others::racing) return;
  // The run that opened the backport may be about to post too. Of two comments, the older one stays.
  pause_for(std::chrono::milliseconds(1500));
  const auto now = find_status_comments(client, number);
  if (now.size() > 1) write_sections(client, number, sections, now);
}

}  // namespace backhaul::publish
