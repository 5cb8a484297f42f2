#pragma once

#include "history/notes.hpp"
#include "report/terminal.hpp"

namespace backhaul::report {

/// What `release` did. Empty texts are absent values.
struct ReleaseResult {
  Result result;  ///< `clean` if this run did something, `present` if all was done before.
  std::string component;
  std::string version;
  std::string tag;  ///< Empty if the run stopped before there was one.
  std::string previous_tag;
  std::string notes;  ///< In Markdown.
  std::string url;
  bool draft = false;
  bool latest = false;
};

/// Release notes of at most `limit` bytes. `comparison` is a URL, or empty.
std::string markdown_notes(const std::vector<history::Note>& notes, const std::string& previous_tag,
                           const std::string& comparison, size_t limit);

std::string terminal_report(const ReleaseResult& release, Style style);
std::string json_report(const ReleaseResult& release);

}  // namespace backhaul::report
