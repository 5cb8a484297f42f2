#include "util/glob.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace backhaul {
namespace {

std::string_view from_root(std::string_view text) {
  if (text.starts_with("./")) text.remove_prefix(2);
  while (text.starts_with('/')) text.remove_prefix(1);
  while (text.ends_with('/')) text.remove_suffix(1);
  return text;
}

[[noreturn]] void unclosed(std::string_view glob, char bracket) {
  throw Error(ErrorKind::usage, fmt::format("'{}' never closes its '{}'", glob, bracket),
              fmt::format("Close it, or write [{}] for the character itself.", bracket));
}

std::string glob_expression(std::string_view glob) {
  std::string expression = "(?s)^(?:";
  int braces = 0;
  for (size_t i = 0; i < glob.size(); ++i) {
    const std::string_view rest = glob.substr(i);
    if (rest.starts_with("**/")) {
      expression += "(?:.*/)?";
      i += 2;
    } else if (rest.starts_with("**")) {
      expression += ".*";
      ++i;
    } else if (rest[0] == '*') {
      expression += "[^/]*";
    } else if (rest[0] == '?') {
      expression += "[^/]";
    } else if (rest[0] == '[') {
      const size_t close = rest.find(']', 2);
      if (close == std::string_view::npos) unclosed(glob, '[');
      const bool negated = rest[1] == '!';
      expression += negated ? "[^/" : "[";
      expression += rest.substr(negated ? 2 : 1, negated ? close - 1 : close);
      i += close;
    } else if (rest[0] == '{') {
      expression += "(?:";
      ++braces;
    } else if (braces > 0 && rest[0] == ',') {
      expression += '|';
    } else if (braces > 0 && rest[0] == '}') {
      expression += ')';
      --braces;
    } else {
      expression += Pattern::escape(rest.substr(0, 1));
    }
  }
  if (braces > 0) unclosed(glob, '{');
  // As in a shell, `docs/*` is the files of docs and not those of its folders.
  return expression + (glob.ends_with('*') ? ")$" : ")(?:/.*)?$");
}

/// Each stretch of plain text in a glob, and each `{a,b}` of plain texts, the last first: globs that share a
/// folder differ at their ends. It stops at braces that hold anything else.
std::vector<Strings> required_texts(std::string_view glob) {
  std::vector<Strings> required;
  while (!glob.empty()) {
    size_t length = std::min(glob.find_first_of("*?[{"), glob.size());
    if (length > 0) {
      required.push_back({std::string(glob.substr(0, length))});
    } else if (glob[0] == '{') {
      length = glob.find('}') + 1;
      const std::string_view choices = glob.substr(1, length - 2);
      if (choices.find_first_of("*?[{") != std::string_view::npos) break;
      const Strings texts = split(choices, ',');
      const bool may_be_empty = std::ssize(texts) <= std::count(choices.begin(), choices.end(), ',');
      if (!may_be_empty) required.push_back(texts);
    } else {
      length = glob[0] == '['            ? glob.find(']', 2) + 1
               : glob.starts_with("**/") ? 3
               : glob.starts_with("**")  ? 2
                                         : 1;
    }
    glob.remove_prefix(length);
  }
  std::reverse(required.begin(), required.end());
  return required;
}

}  // namespace

Glob::Glob(std::string_view text)
    : text_(from_root(text)), pattern_(glob_expression(text_)), required_(required_texts(text_)) {}

bool Glob::matches(std::string_view path) const {
  for (const auto& texts : required_) {
    if (std::none_of(texts.begin(), texts.end(), [&](const auto& text) { return contains(path, text); }))
      return false;
  }
  return pattern_.matches(path);
}

std::string Glob::fixed_prefix() const {
  const size_t wildcard = text_.find_first_of("*?[{");
  if (wildcard == std::string::npos) return text_;
  const size_t slash = text_.rfind('/', wildcard);
  return slash == std::string::npos ? "" : text_.substr(0, slash);
}

bool any_matches(const Globs& globs, std::string_view path) {
  return std::any_of(globs.begin(), globs.end(), [&](const Glob& glob) { return glob.matches(path); });
}

}  // namespace backhaul
