#pragma once

#include <string>
#include <string_view>

/// Keeps text from users text, wherever it is shown.
namespace backhaul::report {

/// For a terminal or an Actions log: no control characters, and nothing that reads as a workflow command.
std::string log_safe(std::string_view text);
/// The same, on one line.
std::string one_line(std::string_view text);

/// One line of Markdown that shows as typed and mentions nobody.
std::string md_text(std::string_view text);
/// The same for a pull request's description, the only Markdown in which `Fix #12` closes an issue. It still
/// shows as typed, and closes none.
std::string md_inert(std::string_view text);
/// The same for a message of backhaul's, in which what stands between backticks becomes code.
std::string md_message(std::string_view text);
/// A Markdown code span.
std::string md_code(std::string_view text);
/// A fenced Markdown block, cut after `limit` bytes.
std::string md_block(std::string_view text, std::string_view language = "", size_t limit = 4000);
/// Someone's Markdown, still Markdown, but mentioning nobody, closing no issue and hiding nothing after it.
std::string md_quoted(std::string_view text);

/// The first lines of `markdown` that fit in `limit` bytes, with any open code fence or `<details>` closed.
std::string md_fit(std::string_view markdown, size_t limit);

/// Markdown for another repository: each `#123` outside code becomes `OWNER/NAME#123`.
std::string md_qualified(std::string_view markdown, const std::string& repository);

}  // namespace backhaul::report
