#include "concerns/language.hpp"

#include <cstring>
#include <map>

#include "util/text.hpp"

namespace backhaul::concerns {
namespace {

const std::map<std::string, Language>& languages_by_ending() {
  static const auto table = [] {
    const std::map<Language, std::string_view> endings{
        {Language::c, "c h cc hh cpp hpp cxx hxx cu cuh inl ipp tpp m mm"},
        {Language::go, "go"},
        {Language::java, "java kt kts scala groovy cs swift dart php"},
        {Language::javascript, "js jsx mjs cjs ts tsx"},
        {Language::python, "py pyi pyx pxd pxi"},
        {Language::rust, "rs"},
        {Language::script, "sh bash bats zsh rb pl pm tcl cmake mk am nix ex exs makefile cmakelists.txt"},
        {Language::config, "yml yaml json toml ini cfg conf"},
        {Language::prose, "md rst txt adoc markdown news changes changelog readme authors license"}};
    std::map<std::string, Language> languages;
    for (const auto& item : endings) {
      for (const auto& ending : split(item.second, ' ')) languages[ending] = item.first;
    }
    return languages;
  }();
  return table;
}

/// Where the string that opens at `start` ends, after its quote. A quote that nothing closes on its line,
/// such as an apostrophe, opens no string.
size_t end_of_string(std::string_view text, size_t start, std::string_view quote) {
  const bool spans_lines = quote.size() == 3 || quote == "`";
  for (size_t at = start + quote.size(); at < text.size() && (spans_lines || text[at] != '\n'); ++at) {
    if (text[at] == quote[0] && text.substr(at).starts_with(quote)) return at + quote.size();
    if (text[at] == '\\' && quote != "`") ++at;
  }
  return start;
}

/// Blanks the inside of a Python f-string, `text[from, to)`, but for the expression that opens each field.
void blank_around_fields(std::string& text, size_t from, size_t to) {
  bool in_field = false;
  for (size_t at = from; at < to; ++at) {
    if (!in_field && text.compare(at, 2, "{{") == 0)
      text[at++] = ' ';
    else if (text[at] == '{')
      in_field = true;
    else if (std::string_view("}!:\"'").find(text[at]) != std::string_view::npos)
      in_field = false;
    else if (in_field)
      continue;
    text[at] = ' ';
  }
}

std::string blank_out(std::string text, Language language, bool strings_too) {
  if (language == Language::prose || language == Language::unknown) return text;
  const bool uses_hash =
      language == Language::python || language == Language::script || language == Language::config;
  const char* openers = uses_hash                                                      ? "#\"'"
                        : language == Language::go || language == Language::javascript ? "/\"'`"
                        : language == Language::rust ? "/\""  // `'a` is a lifetime.
                                                     : "/\"'";
  const auto blank = [&](size_t from, size_t to) {
    std::replace_if(
        text.data() + from, text.data() + to, [](char c) { return c != '\n'; }, ' ');
    return to;
  };
  const auto next_opener = [&](size_t from) { return from + std::strcspn(text.c_str() + from, openers); };
  for (size_t at = next_opener(0); at < text.size(); at = next_opener(at)) {
    const std::string_view rest = std::string_view(text).substr(at);
    const bool opens_hash_comment = rest[0] == '#' && (language == Language::python || at == 0 ||
                                                       contains(" \t\n", text.substr(at - 1, 1)));
    if (opens_hash_comment || rest.starts_with("//")) {
      at = blank(at, std::min(text.find('\n', at), text.size()));
    } else if (rest.starts_with("/*")) {
      at = blank(at, std::min(text.find("*/", at + 2), text.size() - 2) + 2);
    } else if (rest[0] == '#' || rest[0] == '/' || rest[0] == '\0') {
      ++at;
    } else {
      const std::string_view quote = rest.substr(0, rest.starts_with(std::string(3, rest[0])) ? 3 : 1);
      const size_t end = end_of_string(text, at, quote);
      // Documentation and other long texts would be taken for lines of code.
      if (quote.size() == 3 || contains(rest.substr(0, end - at), "\n")) {
        blank(at, end);
      } else if (end > at && strings_too && language == Language::python && at > 0 && text[at - 1] == 'f') {
        blank_around_fields(text, at + 1, end - 1);
      } else if (end > at && strings_too) {
        blank(at + 1, end - 1);
      }
      at = std::max(end, at + 1);
    }
  }
  return text;
}

}  // namespace

Language language_of(std::string_view path) {
  std::string name = lower(path.substr(path.rfind('/') + 1));
  if (name.ends_with(".in")) name.resize(name.size() - 3);
  const auto& languages = languages_by_ending();
  auto found = languages.find(name);
  if (found == languages.end()) found = languages.find(name.substr(name.rfind('.') + 1));
  return found == languages.end() ? Language::unknown : found->second;
}

std::string without_comments(std::string text, Language language) {
  return blank_out(std::move(text), language, false);
}

std::string without_comments_or_strings(std::string text, Language language) {
  return blank_out(std::move(text), language, true);
}

}  // namespace backhaul::concerns
