#include "syntax/structure.hpp"

#include <algorithm>

#include "syntax/comments.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

/// The word after the `#` of a preprocessor line. Makefiles and RPM spec files have the same words.
std::string_view directive_of(std::string_view line) {
  if (line.starts_with('#') || line.starts_with('%')) return leading_word(line.substr(1));
  const auto word = leading_word(line);
  return is_one_of(word, {"ifdef", "ifndef", "ifeq", "ifneq", "endif"}) ? word : "";
}

bool is_case_label(std::string_view code) {
  return is_one_of(leading_word(code), {"case", "default"}) && contains(code, ":");
}

/// A decorator, an attribute, a template's parameters or a condition without braces.
bool is_annotation(std::string_view code) {
  if (starts_with_any(code, {"@", "#[", "#pragma omp", "#pragma unroll"})) return true;
  if (ends_with_any(code, {";", "{", ","})) return false;
  const auto word = leading_word(code);
  return code.starts_with("[[") || word == "template" || (word.starts_with("__") && !contains(code, "=")) ||
         (is_one_of(word, {"if", "for", "while"}) && code.ends_with(')'));
}

bool continues_statement(std::string_view code) {
  if (code.starts_with('}')) code.remove_prefix(1);
  return is_one_of(leading_word(code), {"else", "elif", "elsif", "elseif", "except", "catch", "finally"});
}

Ending ending_of(std::string_view code) {
  if (ends_with_any(code, {",", "(", "["})) return Ending::list;
  if (code.ends_with('{')) return Ending::brace;
  if (ends_with_any(code, {"\\", "&&", "||", " +", " and", " or"})) return Ending::continued;
  const bool jumps = is_one_of(leading_word(code), {"return", "break", "continue", "goto", "raise", "throw"});
  return jumps ? Ending::jump : Ending::complete;
}

class StructureReader {
public:
  StructureReader(PieceSpan lines, const Language& language)
      : lines_(lines), language_(language), roles_(lines.size()) {}

  std::vector<LineRole> run() {
    const std::string text = concat(lines_);
    const Spans spans = comments_and_strings(text, language_);
    const std::string code = blanked(text, spans, Blank::comments);
    const std::string bare = blanked(text, spans, Blank::all_strings);
    auto span = spans.begin();
    size_t opened_at = no_line;
    for (size_t line = 0, start = 0; line < lines_.size(); start += lines_[line++].size()) {
      const auto part = [&](std::string_view whole) { return whole.substr(start, lines_[line].size()); };
      for (; span != spans.end() && span->end <= start; ++span) opened_at = no_line;
      if (span != spans.end() && span->begin < start && opened_at == no_line) opened_at = line - 1;
      if (is_blank(lines_[line])) {
        comments_.clear();
      } else {
        read_line(line, trim(part(code)), opened_at);
      }
      if (!is_prose_) follow_brackets(line, part(bare));
    }
    return std::move(roles_);
  }

private:
  struct Bracket {
    size_t line = no_line;
    size_t section = no_line;
  };

  /// `opened_at` is the first line of the comment or string that this one starts within, if any.
  void read_line(size_t line, std::string_view code, size_t opened_at) {
    LineRole& role = roles_[line];
    role.is_code = !code.empty() || is_prose_;
    role.owner(Owner::bracket) = brackets_.back().line;
    role.owner(Owner::enclosure) =
        opened_at == no_line && !conditions_.empty() ? conditions_.back() : opened_at;
    if (opened_at != no_line || read_condition(line)) return;
    if (!conditions_.empty() && role.is_code) roles_[conditions_.back()].has_body = true;
    // A docstring must stay the first statement.
    if (code.starts_with("\"\"\"") && !indented_.empty()) role.owner(Owner::previous) = indented_.back();
    read_section(line, code);
    read_indentation(line, code);
    if (role.is_code) {
      read_attachment(line, code);
      if (!is_prose_) role.ending = ending_of(code);
    } else {
      comments_.push_back(line);
    }
  }

  /// Whether the line is an `#if`, `#else` or `#endif`.
  bool read_condition(size_t line) {
    if (is_prose_ || !roles_[line].is_code) return false;
    const auto directive = directive_of(trim(lines_[line]));
    const bool opens = is_one_of(directive, {"if", "ifdef", "ifndef", "ifeq", "ifneq", "else", "elif"});
    const bool closes = is_one_of(directive, {"endif", "else", "elif"});
    if (closes && !conditions_.empty()) conditions_.pop_back();
    if (opens) conditions_.push_back(line);
    return opens || closes;
  }

  [[nodiscard]] bool starts_section(size_t line, std::string_view code) const {
    if (is_prose_) {
      const auto below = line + 1 < lines_.size() ? trim(lines_[line + 1]) : "";
      const bool underlined = below.size() > 2 && contains("=-~^", below.substr(0, 1)) &&
                              below.find_first_not_of(below[0]) == std::string_view::npos;
      return lines_[line].starts_with('#') || underlined;
    }
    return (lines_[line].starts_with('[') && code.ends_with(']')) || is_case_label(code) ||
           language_.section.matches(code);
  }

  void read_section(size_t line, std::string_view code) {
    if (starts_section(line, code)) {
      brackets_.back().section = line;
    } else if (roles_[line].is_code && !closes_bracket(code)) {
      roles_[line].owner(Owner::section) = brackets_.back().section;
    }
  }

  void read_indentation(size_t line, std::string_view code) {
    if (lines_[line].starts_with('#')) return;
    LineRole& role = roles_[line];
    const size_t level = depth(lines_[line]);
    auto outer = indented_.rbegin();
    for (; outer != indented_.rend() && depth(lines_[*outer]) >= level; ++outer) {
      if (continues_statement(code)) role.owner(Owner::previous) = *outer;
    }
    if (outer != indented_.rend()) role.owner(Owner::indentation) = *outer;
    if (!role.is_code) return;
    if (outer != indented_.rend()) roles_[*outer].has_body = true;
    indented_.erase(outer.base(), indented_.end());
    indented_.push_back(line);
  }

  void read_attachment(size_t line, std::string_view code) {
    const bool is_attribute = depth(lines_[line]) > 0 && code.starts_with('[') && code.ends_with(']');
    if (is_annotation(code) || is_attribute || (is_case_label(code) && code.ends_with(':'))) {
      annotations_.push_back(line);
      return;
    }
    for (const size_t comment : comments_) {
      // A comment that is indented further is about the code above it.
      if (depth(lines_[comment]) <= depth(lines_[line])) roles_[comment].owner(Owner::next) = line;
    }
    comments_.clear();
    // The lines inside an annotation's own brackets are not what it applies to.
    while (!annotations_.empty() &&
           roles_[annotations_.back()].owner(Owner::bracket) == brackets_.back().line) {
      roles_[annotations_.back()].owner(Owner::next) = line;
      annotations_.pop_back();
    }
  }

  void follow_brackets(size_t line, std::string_view bare) {
    for (const char c : bare) {
      if (c == '(' || c == '[' || c == '{') brackets_.push_back({line});
      if ((c == ')' || c == ']' || c == '}') && brackets_.size() > 1) brackets_.pop_back();
    }
  }

  PieceSpan lines_;
  const Language& language_;
  std::vector<LineRole> roles_;
  bool is_prose_ = language_.kind == Kind::prose;
  std::vector<Bracket> brackets_{1};  ///< The first stands for the file.
  std::vector<size_t> conditions_;
  std::vector<size_t> indented_;
  std::vector<size_t> annotations_;  ///< Those that wait for the code that they apply to.
  std::vector<size_t> comments_;     ///< The same.
};

}  // namespace

std::vector<LineRole> read_structure(PieceSpan lines, const Language& language) {
  return StructureReader(lines, language).run();
}

bool closes_bracket(std::string_view line) {
  return starts_with_any(trim(line), {")", "]", "}"});
}

}  // namespace backhaul::syntax
