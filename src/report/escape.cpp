#include "report/escape.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::report {
namespace {

std::string without_controls(std::string_view text) {
  static const Pattern escape_sequence(R"(\x1b\[[0-9;?]*[ -/]*[@-~])");
  static const Pattern control(R"([\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f])");
  return control.replace(escape_sequence.replace(replace_all(text, "\r\n", "\n"), ""), " ");
}

/// More backticks than any run of them in `text`.
std::string fence_for(std::string_view text, size_t least) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

constexpr const char* zero_width_space = "\xe2\x80\x8b";

std::string without_mentions(std::string text) {
  static const Pattern mention(R"((^|[^\w`/])@([\w-]))");
  return mention.replace(std::move(text), std::string("\\1@") + zero_width_space + "\\2");
}

/// Words that close an issue: the keyword, what follows it, and the start of the reference.
const Pattern& closing_words() {
  static const Pattern words(R"((?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s+))"
                             R"(((?:[\w.-]+/[\w.-]+)?#\d|gh-\d|https?://\S+/(?:issues|pull)/\d))");
  return words;
}

/// The fence that is open after `line`, where `open` was before it. Empty outside code.
std::string fence_after(std::string_view line, const std::string& open) {
  static const Pattern fence_line(R"(^ {0,3}(`{3,}|~{3,}))");
  const auto fence = fence_line.find(line);
  if (!fence) return open;
  if (open.empty()) return std::string((*fence)[1]);
  return (*fence)[1].starts_with(open) ? "" : open;
}

/// Rewrites the lines that are outside fenced code, and closes a fence that was left open.
template <typename Rewrite>
std::string rewrite_prose(std::string_view markdown, Rewrite rewrite) {
  std::string text;
  std::string open_fence;
  for (const auto line : split_lines(markdown)) {
    text += open_fence.empty() ? rewrite(std::string(line)) : std::string(line);
    open_fence = fence_after(line, open_fence);
  }
  return open_fence.empty() ? text : text + "\n" + open_fence;
}

}  // namespace

std::string log_safe(std::string_view text) {
  static const Pattern command(R"((?m)^((?:\s|[\x80-\xff])*):(:))");
  return replace_all(command.replace(without_controls(text), "\\1: \\2"), "##[", "## [");
}

std::string one_line(std::string_view text) {
  return log_safe(replace_all(text, "\n", " "));
}

std::string md_text(std::string_view text) {
  static const Pattern markup(R"([\\`*_\[\]<>|~&$])");
  const std::string line = without_mentions(replace_all(without_controls(text), "\n", " "));
  // With only a backslash, it would still be found as the start of one of backhaul's hidden comments.
  return replace_all(markup.replace(line, R"(\\\0)"), R"(\<!--)", "&lt;!--");
}

std::string md_inert(std::string_view text) {
  const std::string rewrite = std::string("\\1") + zero_width_space + "\\2\\3";
  return md_text(closing_words().replace(without_controls(text), rewrite));
}

std::string md_message(std::string_view text) {
  static const Pattern span(R"(`([^`\n]+)`)");
  std::string markdown;
  const char* done = text.data();
  for (const auto& found : span.find_all(text)) {
    markdown += md_inert({done, found[0].begin()}) + md_code(found[1]);
    done = found[0].end();
  }
  return markdown + md_inert({done, text.end()});
}

std::string md_code(std::string_view text) {
  const std::string line =
      replace_all(replace_all(without_controls(text), "\n", " "), "<!-- backhaul", "<!- backhaul");
  const std::string fence = fence_for(line, 1);
  const std::string pad = fence.size() > 1 || line.empty() ? " " : "";
  return fence + pad + line + pad + fence;
}

std::string md_block(std::string_view text, std::string_view language, size_t limit) {
  std::string shown = replace_all(without_controls(truncate(text, limit)), "<!-- backhaul", "<!- backhaul");
  if (!shown.ends_with('\n')) shown += '\n';
  if (text.size() > limit) shown += "[...]\n";
  const std::string fence = fence_for(shown, 3);
  return fence + std::string(language) + "\n" + shown + fence + "\n";
}

std::string md_quoted(std::string_view text) {
  static const Pattern hidden(R"((?s)<!--.*?-->)");
  return rewrite_prose(
      replace_all(hidden.replace(without_controls(text), ""), "<!--", "&lt;!--"),
      [](const std::string& line) { return without_mentions(closing_words().replace(line, "See \\3")); });
}

std::string md_fit(std::string_view markdown, size_t limit) {
  if (markdown.size() <= limit) return std::string(markdown);
  std::string fence;
  size_t folds = 0;
  size_t kept = 0;
  std::string ending;
  for (const auto line : split_lines(markdown)) {
    if (fence.empty() && line.starts_with("<details")) ++folds;
    if (fence.empty() && line.starts_with("</details>") && folds > 0) --folds;
    fence = fence_after(line, fence);
    const std::string closing =
        fmt::format("{}{}\n(The rest does not fit here.)\n", fence.empty() ? "" : fence + "\n",
                    join(Strings(folds, "\n</details>\n"), ""));
    if (kept + line.size() + closing.size() > limit) break;
    kept += line.size();
    ending = closing;
  }
  return std::string(markdown.substr(0, kept)) + ending;
}

std::string md_qualified(std::string_view markdown, const std::string& repository) {
  static const Pattern reference(R"(^((?:[^`]*`[^`]*`)*(?:[^`]*[\s(])?)(#\d))");
  return rewrite_prose(markdown, [&](std::string line) {
    while (!line.starts_with("<!--") && reference.matches(line))
      line = reference.replace(line, fmt::format(R"(\1{}\2)", repository));
    return line;
  });
}

}  // namespace backhaul::report
