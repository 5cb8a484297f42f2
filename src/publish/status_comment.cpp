#include "publish/status_comment.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"
#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::publish {
namespace {

constexpr std::string_view comment_start = "<!-- backhaul:status -->";

std::string comment_text(const std::map<std::string, Section>& sections, size_t limit) {
  std::string text(comment_start);
  const size_t room = (limit - 500) / sections.size();
  for (const auto& [target, section] : sections) {
    // A branch's name cannot hold `~`, so that stands for the `>` that could close the comment.
    text += fmt::format("\n<!-- backhaul:target {} -->\n\n{}\n\n<!-- backhaul:state {}{} -->\n",
                        replace_all(target, ">", "~"),
                        trim(report::md_fit(section.text, room - std::min(room, target.size() + 100))),
                        status_name(section.status), section.links_backport ? " linked" : "");
  }
  return text;
}

Section read_section(std::string_view text) {
  static const Pattern state(R"(\n<!-- backhaul:state (\w+)( linked)? -->\z)");
  if (const auto found = state.find(text)) {
    return {std::string(trim({text.begin(), (*found)[0].begin()})),
            status_name.parse((*found)[1]).value_or(Status::skipped), !(*found)[2].empty()};
  }
  // Release 0.1.0 wrote no state, so its words have to tell.
  const std::string_view line = first_line(text);
  return {std::string(text),
          contains(line, "**waits**")       ? Status::waiting
          : contains(line, "**conflicts**") ? Status::conflict
                                            : Status::skipped,
          contains(line, "/pull/")};
}

Writes section_writes(const forge::Forge& forge, long number, const std::map<std::string, Section>& updates,
                      const std::vector<forge::Comment>& own) {
  auto sections = read_sections(own);
  for (const auto& [target, update] : updates) {
    const bool is_news =
        update.has_new_verdict ||
        !has({Status::present, Status::skipped, Status::waiting, Status::open}, update.status);
    if (is_news || !sections[target].links_backport) sections[target] = update;
  }
  const std::string body = comment_text(sections, forge.capabilities().max_body);
  if (own.empty()) return {PostComment{number, body}};
  Writes writes;
  if (trim(own[0].body) != trim(body)) writes.emplace_back(EditComment{number, own[0].id, body});
  for (size_t i = 1; i < own.size(); ++i) writes.emplace_back(DeleteComment{number, own[i].id});
  return writes;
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

void update_status_comment(forge::Forge& forge, Outbox& outbox, long number,
                           const std::map<std::string, Section>& updates, Others others) {
  const auto read_own = [&] { return status_comments(forge, forge.list_comments(number)); };
  const auto earlier = others == Others::none ? std::vector<forge::Comment>() : read_own();
  outbox.send(section_writes(forge, number, updates, earlier));
  if (!earlier.empty() || others != Others::racing || outbox.is_dry_run()) return;
  // The run that opened the backport may be about to post too. Of two comments, the older one stays.
  pause_for(std::chrono::milliseconds(1500));
  if (const auto own = read_own(); own.size() > 1) outbox.send(section_writes(forge, number, updates, own));
}

}  // namespace backhaul::publish
