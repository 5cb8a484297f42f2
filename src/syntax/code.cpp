#include "syntax/code.hpp"
#include <cstring>

#include <array>
#include <utility>

namespace backhaul::syntax {
namespace {

bool is_keyword(std::string_view word) {
  static const Strings words = split(
      "and as assert async auto await bool break case catch char class const continue def default defer "
      "define del delete do done double elif else end endif enum except export extern false False fi "
      "finally float fn for from func function go goto if ifdef ifndef impl import in include inline int "
      "interface is lambda let local long map mut namespace new nil None not null nullptr or package pass "
      "private protected pub public raise range return self short sizeof static str string struct switch "
      "template then this throw true True try type typedef typename union unsigned use using var void while "
      "with yield",
      ' ');
  static const std::set<std::string_view> keywords(words.begin(), words.end());
  return keywords.contains(word);
}

/// Calls `visit` with each word of `text`, as a part of `text`.
template <typename Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const start = at;
    while (at != end && is_word_character(*at)) ++at;
    if (at == start) {
      ++at;
    } else {
      visit(std::string_view(start, at));
    }
  }
}

/// The mention's line as the shapes of the table expect it.
std::string with_name_marked(const Mention& mention) {
  const bool has_lower_case =
      mention.name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  return std::string(mention.before)
      .append(1, has_lower_case ? other_name : name_in_capitals)
      .append(mention.after);
}

/// As C and its relatives declare a function, a variable or a field: `static const char *name(`.
bool follows_type(std::string_view before, std::string_view after) {
  static const Pattern type(R"(^\s*(?:\[\[.*\]\]\s*)?[A-Za-z_](?:[\w\s*&\[\]]|::|<.*>)*[\s*&]$)");
  static const Pattern statement(
      R"(\b(?:return|else|new|delete|throw|raise|await|yield|case|goto|if|elif|while|for|in|is|not|and|)"
      R"(or|assert|with|import|except|del|do|switch|print|echo)\b|&&|\s[*&]\s)");
  static const Pattern declarator(R"(^\s*(?:[(;,\[{)]|=[^=]))");
  return declarator.matches(after) && type.matches(before) && !statement.matches(before);
}

}  // namespace

bool has_name(std::string_view line) {
  bool found = false;
  for_each_word(line,
                [&](std::string_view word) { found = found || !(is_number(word) || is_keyword(word)); });
  return found;
}

bool Mention::is_member() const {
  return ends_with_any(before, {".", "->", "::"});
}

const Code::View& Code::view(std::optional<View>& kept, Blank what) const {
  if (!kept) {
    kept = View{blanked(text, comments_and_strings(text, language), what)};
    kept->lines = split_lines(kept->text);
  }
  return *kept;
}

const Outline& Code::outline() const {
  if (!outline_) outline_.emplace(split_lines(text), lines(), language);
  return *outline_;
}

Code::Statement Code::statement_of(size_t line) const {
  if (!statements_.empty()) return statements_[line];
  Statement statement = Statement::other;
  long open = 0;
  for (const auto code : bare_lines()) {
    if (open <= 0) {
      open = 0;
      statement = language.import.matches(code)      ? Statement::import
                  : language.signature.matches(code) ? Statement::signature
                                                     : Statement::other;
    }
    statements_.push_back(statement);
    if (statement != Statement::other) open += open_brackets(code);
    // The function's body is no part of its head.
    if (statement == Statement::signature && trim(code).ends_with('{')) open = 0;
  }
  return statements_[line];
}

std::vector<Mention> Code::mentions_in(size_t line) const {
  // An import may name what it brings within a string, as Go's do.
  const bool reads_strings = contains(bare_lines()[line], "\"") && is_import(line);
  const std::string_view code = first_line((reads_strings ? lines() : bare_lines())[line]);
  std::vector<Mention> mentions;
  for_each_word(code, [&](std::string_view word) {
    const auto start = static_cast<size_t>(word.data() - code.data());
    if (is_number(word) || is_keyword(word)) return;
    mentions.push_back({code.substr(0, start).substr(start - std::min(start, longest_line)), word,
                        code.substr(start + word.size(), longest_line), line});
  });
  return mentions;
}

std::vector<Mention> Code::mentions_of(const NameSet& names) const {
  // Looking for each of a few names is quicker than going through the words, and most files have none.
  constexpr size_t few = 16;
  const auto is_in_text = [&](const std::string& name) {
    return memmem(text.data(), text.size(), name.data(), name.size()) != nullptr;
  };
  if (names.size() <= few && std::ranges::none_of(names, is_in_text)) return {};
  // The first letter and the length rule out nearly every word of a file without a lookup.
  std::array<uint64_t, 256> lengths{};
  const auto bit = [](std::string_view word) { return uint64_t{1} << (word.size() % 64); };
  for (const auto& name : names) lengths[static_cast<unsigned char>(name[0])] |= bit(name);
  std::vector<Mention> mentions;
  size_t line = 0;
  size_t lines_read = 0;
  const char* counted = text.data();
  for_each_word(text, [&](std::string_view word) {
    if ((lengths[static_cast<unsigned char>(word[0])] & bit(word)) == 0 || !names.contains(word)) return;
    line += std::count(std::exchange(counted, word.data()), word.data(), '\n');
    if (std::exchange(lines_read, line + 1) > line) return;
    for (const auto& mention : mentions_in(line)) {
      if (names.contains(mention.name)) mentions.push_back(mention);
    }
  });
  return mentions;
}

bool Code::defines(const Mention& mention) const {
  return language.definition.matches(with_name_marked(mention)) ||
         (language.declares_by_type && follows_type(mention.before, mention.after));
}

bool Code::exports(const Mention& mention) const {
  return (depth(bare_lines()[mention.line]) == 0 || mention.after.starts_with('(')) && defines(mention);
}

Role Code::role_of(const Mention& mention) const {
  static const Pattern before_parameter(R"((?:^|[(,]|\blambda)\s*\**$)");
  const std::string marked = with_name_marked(mention);
  if (is_import(mention.line)) return language.imported.matches(marked) ? Role::import : Role::module;
  if (defines(mention)) return Role::definition;
  if (mention.is_member()) return Role::use;
  // The type in `f(int *name)` or `for (int name = 0;`.
  const std::string_view type = mention.before.substr(mention.before.find_last_of("(,;") + 1);
  if (language.binding.matches(marked) ||
      (statement_of(mention.line) == Statement::signature && before_parameter.matches(mention.before)) ||
      (language.declares_by_type && !mention.after.starts_with('(') && follows_type(type, mention.after)))
    return Role::binding;
  const bool is_label =
      mention.after.find_first_of(language.after_label) == 0 && !starts_with_any(mention.after, {"==", "::"});
  return is_label ? Role::label : Role::use;
}

}  // namespace backhaul::syntax
