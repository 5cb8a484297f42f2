#pragma once

#include "report/terminal.hpp"
#include "util/json.hpp"

namespace backhaul::report {

/// One line of release notes.
struct Note {
  Change change;       ///< The original, for a backport or a forward port.
  std::string author;  ///< A name from git.
  std::string login;   ///< On the forge; empty if unknown.
  bool partial = false;
};

struct NoteGroup {
  std::string heading;  ///< Empty if the notes are one plain list.
  std::vector<Note> notes;
};

using Notes = std::vector<NoteGroup>;

/// A result of a command that is no backport, for which a status such as `clean` says little.
struct Outcome {
  Result result;
  std::string summary;  ///< What the terminal says in place of the status, unless it needs a person.
};

using Outcomes = std::vector<Outcome>;

/// The outcome of a change that backhaul proposes. `purpose` is such as "retire 1.3.x".
Outcome proposal_outcome(const Result& result, const std::string& purpose);

/// What `release` did. Empty texts are absent values.
struct ReleaseResult {
  Outcome outcome;  ///< `clean` if this run did something, `present` if all was done before.
  std::string component;
  std::string version;
  std::string tag;  ///< Empty if the run stopped before there was one.
  std::string previous_tag;
  std::string notes;  ///< In Markdown.
  std::string url;
  bool draft = false;
  bool latest = false;
};

/// The lists of changes, under headings of this level, in at most `limit` bytes.
std::string markdown_changes(const Notes& notes, size_t level, size_t limit = SIZE_MAX);
/// Release notes of at most `limit` bytes. `comparison` is a URL, or empty.
std::string markdown_notes(const Notes& notes, const std::string& previous_tag, const std::string& comparison,
                           size_t limit);

std::string terminal_report(const Outcome& outcome, Style style);
std::string terminal_report(const ReleaseResult& release, Style style);
/// The members of its report.
Json to_json(const ReleaseResult& release);

}  // namespace backhaul::report
