#include "textmerge/structure.hpp"

#include <algorithm>

#include "textmerge/words.hpp"

namespace backhaul::textmerge {
namespace {

/// Where the string that starts at `quote` ends; `quote` itself if it does not end on this line.
size_t end_of_string(std::string_view line, size_t quote) {
  for (size_t at = quote + 1; at < line.size(); ++at) {
    if (line[at] == line[quote]) return at;
    if (line[at] == '\\') ++at;
  }
  return quote;
}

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
  StructureReader(PieceSpan lines, std::string_view path)
      : lines_(lines),
        roles_(lines.size()),
        is_prose_(ends_with_any(path, {".md", ".rst", ".adoc"})),
        has_stages_(contains(path, "Dockerfile") || contains(path, "Containerfile")),
        has_backtick_strings_(ends_with_any(path, {".go", ".js", ".ts", ".jsx", ".tsx", ".mjs"})) {}

  std::vector<LineRole> run() {
    for (size_t line = 0; line < lines_.size(); ++line) {
      if (is_blank(lines_[line])) {
        comments_.clear();
      } else {
        read_line(line);
      }
    }
    return std::move(roles_);
  }

private:
  struct Bracket {
    size_t line = no_line;
    size_t section = no_line;
  };

  void read_line(size_t line) {
    const std::string_view text = trim(lines_[line]);
    LineRole& role = roles_[line];
    role.is_code = !is_comment(text) || is_prose_;
    role.owner(Owner::bracket) = brackets_.back().line;
    if (!closing_mark_.empty()) {
      role.owner(Owner::enclosure) = opened_at_;
      if (closing_mark_ == "*/") role.is_code = false;
      if (const size_t end = text.find(closing_mark_); end != std::string_view::npos) {
        const auto rest = text.substr(end + closing_mark_.size());
        closing_mark_ = {};
        scan(line, rest);
      }
      return;
    }
    if (!conditions_.empty()) role.owner(Owner::enclosure) = conditions_.back();
    if (read_condition(line)) return;
    if (!conditions_.empty() && role.is_code) roles_[conditions_.back()].has_body = true;
    // A docstring must stay the first statement.
    if (text.starts_with("\"\"\"") && !indented_.empty()) role.owner(Owner::previous) = indented_.back();
    const std::string_view code = is_prose_ ? text : code_of(text);
    read_section(line, code);
    read_indentation(line, code);
    if (role.is_code) {
      read_attachment(line, code);
      if (!is_prose_) role.ending = ending_of(code);
    } else {
      comments_.push_back(line);
    }
    scan(line, role.is_code ? code : text.substr(0, starts_with_any(text, {"/*", "<!--"}) ? text.size() : 0));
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
           is_one_of(code, {"public:", "protected:", "private:"}) ||
           (has_stages_ && code.starts_with("FROM "));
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

  /// The mark that ends a string or comment, if one that can span lines starts at `text[at]`, and the length
  /// of the mark that starts it.
  [[nodiscard]] std::pair<std::string_view, size_t> long_string_at(std::string_view text, size_t at) const {
    const auto rest = text.substr(at);
    if (starts_with_any(rest, {"\"\"\"", "'''", "```"})) return {rest.substr(0, 3), 3};
    if (rest.starts_with("<!--")) return {"-->", 4};
    if (is_prose_) return {};
    if (rest.starts_with("/*") && (at == 0 || text[at - 1] == ' ')) return {"*/", 2};
    if (rest.starts_with('`') && has_backtick_strings_) return {"`", 1};
    if (!rest.starts_with("<<") || (at > 0 && text[at - 1] != ' ')) return {};
    const size_t name = std::min(rest.find_first_not_of("-~'\" ", 2), rest.size());
    const auto word = leading_word(rest.substr(name));
    if (starts_with_any(word, {"EO", "END"})) return {word, name + word.size()};
    return {};
  }

  /// Follows the brackets and strings of a line.
  void scan(size_t line, std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (is_word_character(c) || c == ' ') continue;
      if (const auto [closing_mark, length] = long_string_at(text, at); length > 0) {
        const size_t end = text.find(closing_mark, at + length);
        if (end == std::string_view::npos) {
          closing_mark_ = closing_mark;
          opened_at_ = line;
          return;
        }
        at = end + closing_mark.size() - 1;
      } else if (c == '\\') {
        ++at;
      } else if (is_prose_) {
        continue;
      } else if (c == '"' || c == '\'') {
        at = end_of_string(text, at);
      } else if (c == '(' || c == '[' || c == '{') {
        brackets_.push_back({line});
      } else if ((c == ')' || c == ']' || c == '}') && brackets_.size() > 1) {
        brackets_.pop_back();
      }
    }
  }

  PieceSpan lines_;
  std::vector<LineRole> roles_;
  bool is_prose_;
  bool has_stages_;
  bool has_backtick_strings_;
  std::vector<Bracket> brackets_{1};  ///< The first stands for the file.
  std::vector<size_t> conditions_;
  std::vector<size_t> indented_;
  std::vector<size_t> annotations_;  ///< Those that wait for the code that they apply to.
  std::vector<size_t> comments_;     ///< The same.
  std::string_view closing_mark_;    ///< Of the string or comment that is open.
  size_t opened_at_ = no_line;
};

}  // namespace

std::vector<LineRole> read_structure(PieceSpan lines, std::string_view path) {
  return StructureReader(lines, path).run();
}

bool is_comment(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return starts_with_any(line, {"//", "/*", "<!--"});
  const auto word = leading_word(line.substr(1));
  // `#  define` is a preprocessor line, but `# if` usually starts a sentence.
  if (is_one_of(word, {"ifdef", "ifndef", "elif", "endif", "define", "undef", "pragma"})) return false;
  return !starts_with_any(line, {"#if", "#else", "#include", "#import", "#error", "#["});
}

bool closes_bracket(std::string_view line) {
  return starts_with_any(trim(line), {")", "]", "}"});
}

std::string_view leading_word(std::string_view line) {
  line = trim(line);
  return {line.begin(), std::find_if_not(line.begin(), line.end(), is_word_character)};
}

std::string_view code_of(std::string_view line) {
  line = trim(line);
  if (is_comment(line)) return {};
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '\\') ++at;
    if (c == '"' || c == '\'') {
      if (starts_with_any(line.substr(at), {"\"\"\"", "'''"})) break;
      at = end_of_string(line, at);
    }
    if (c != ' ' && c != '\t') continue;
    const auto rest = line.substr(at + 1);
    if (starts_with_any(rest, {"# ", "//"}) || (rest.starts_with("/*") && rest.ends_with("*/")))
      return trim(line.substr(0, at));
  }
  return line;
}

}  // namespace backhaul::textmerge
