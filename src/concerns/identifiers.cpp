#include "concerns/identifiers.hpp"

#include <set>

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::concerns {
namespace {

/// A longer line is data, or was written by a program.
constexpr size_t longest_context = 300;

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

bool follows_defining_keyword(const Identifier& identifier) {
  static const Pattern always(
      R"((?:^|\s)(?:#\s*define|def|class|fn|func(?:\s*\([^)]*\))?|function\*?|interface|trait|type|mod|module|)"
      R"(macro_rules!|proc|sub|concept|let|var|val)\s+$|^\s*(?:function|macro)\s*\(\s*$)");
  // `struct stat st;` defines no `stat`.
  static const Pattern with_body(R"((?:^|\s)(?:struct|enum|union|namespace|using|const)\s+$|^\}\s*$)");
  static const Pattern body(R"(^\s*(?:[{=;]|:[^:]|$))");
  return always.matches(identifier.before) ||
         (with_body.matches(identifier.before) && body.matches(identifier.after));
}

/// As C and its relatives declare a function, a variable or a field: `static const char *name(`.
bool follows_type(const Identifier& identifier) {
  static const Pattern type(R"(^\s*(?:\[\[.*\]\]\s*)?[A-Za-z_](?:[\w\s*&\[\]]|::|<.*>)*[\s*&]$)");
  static const Pattern statement(
      R"(\b(?:return|else|new|delete|throw|raise|await|yield|case|goto|go|defer|if|elif|while|for|in|is|not|and|)"
      R"(or|assert|with|import|except|del|do|switch|range|print|echo)\b|&&|\s[*&]\s)");
  static const Pattern declarator(R"(^\s*(?:[(;,\[{)]|=[^=]))");
  return declarator.matches(identifier.after) && type.matches(identifier.before) &&
         !statement.matches(identifier.before);
}

bool opens_definition(const Identifier& identifier, Language language) {
  // Without spaces, `name=value` in the middle of a file is more often an argument.
  static const Pattern assigned(R"(^(?:\s*:[^:=][^=]*)?\s+=\s)");
  static const Pattern function_at_margin(R"(^\s*\(.*(?:\{|[^;])\s*$)");
  static const Pattern go_member(R"(^(?:\s+[\w*\[]|\s*$|\(.*\) \S))");
  static const Pattern enumerator(R"(^\s*,\s*$)");
  static const Pattern method(R"(^\(.*\).*\{\s*$)");
  if (assigned.matches(identifier.after)) return true;
  if (language == Language::go) return go_member.matches(identifier.after);
  if (language == Language::javascript) return method.matches(identifier.after);
  if (language == Language::script)
    return identifier.after.starts_with('=') || trim(identifier.after).starts_with("()");
  if (language == Language::python) return identifier.before.empty() && identifier.after.starts_with('=');
  // A name in capitals before a bracket is a macro being called.
  const bool capitals = identifier.name.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return capitals ? enumerator.matches(identifier.after)
                  : identifier.before.empty() && function_at_margin.matches(identifier.after);
}

}  // namespace

bool Identifier::is_member() const {
  return before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
}

bool Identifier::is_definition(Language language) const {
  const std::string_view opening = trim(before);
  if (opening.empty() || opening == "self." || opening == "this.") return opens_definition(*this, language);
  return !is_member() &&
         (follows_defining_keyword(*this) || (language != Language::script && follows_type(*this)));
}

Identifier identifier_at(std::string_view text, std::string_view name) {
  const auto start = static_cast<size_t>(name.data() - text.data());
  const std::string_view before = text.substr(0, start).substr(start - std::min(start, longest_context));
  const std::string_view after = text.substr(start + name.size(), longest_context);
  return {before.substr(before.rfind('\n') + 1), name, after.substr(0, after.find('\n'))};
}

std::vector<Identifier> identifiers_in(std::string_view line) {
  std::vector<Identifier> identifiers;
  for_each_word(line, [&](const char* start, size_t size) {
    if (*start > '9' && !is_keyword({start, size})) identifiers.push_back(identifier_at(line, {start, size}));
  });
  return identifiers;
}

bool imports_package(std::string_view text, const std::string& name) {
  return contains(text, "\t\"" + name + "\"") || contains(text, "/" + name + "\"\n") ||
         contains(text, "import \"" + name + "\"");
}

std::vector<Statement> statements_of(const std::vector<std::string_view>& lines) {
  static const Pattern import(
      R"(^\s*(?:from\s+\S+\s+c?import\b|#\s*(?:include|import)\b|)"
      R"((?:c?import|(?:pub\s+)?use|include|require(?:_relative)?|source)\s+[^\s=:])|\brequire\(["'])");
  static const Pattern signature(R"(\b(?:c?p?def|func|fn|function|lambda)\b|=>)");
  std::vector<Statement> statements;
  Statement statement = Statement::other;
  long open = 0;
  for (const auto line : lines) {
    if (open <= 0) {
      open = 0;
      statement = import.matches(line)      ? Statement::import
                  : signature.matches(line) ? Statement::signature
                                            : Statement::other;
    }
    statements.push_back(statement);
    if (statement == Statement::other) continue;
    const auto count = [&](char c) { return std::count(line.begin(), line.end(), c); };
    open += count('(') - count(')') + (statement == Statement::import ? count('{') - count('}') : 0);
    if (statement == Statement::signature && trim(line).ends_with('{')) open = 0;
  }
  return statements;
}

bool is_bound(const Identifier& identifier, Statement statement, Language language) {
  if (identifier.is_definition(language)) return true;
  if (identifier.is_member()) return false;
  static const Pattern parameter(R"((?:^|[(,]|\blambda)\s*\**$)");
  static const Pattern named(R"(\b(?:as|for)\s[\w\s,(]*$|\b(?:goto|typename|auto&*\s*\[[\w\s,]*)\s*$)");
  static const Pattern list(R"(^\s*(?:(?:if|for|const|let|var|local)\b)?[\w\s,(\[{*]*$)");
  static const Pattern assigned(R"(^[\w\s,)\]}]*(?::=|\s=\s))");
  static const Pattern field(R"(^\s*:(?:[^:]|$))");
  // `name` in `f(int *name)` or `for (int name = 0;`.
  const std::string_view piece = identifier.before.substr(identifier.before.find_last_of("(,;") + 1);
  return (statement == Statement::signature && parameter.matches(identifier.before)) ||
         named.matches(identifier.before) || identifier.after.starts_with(" :=") ||
         (list.matches(identifier.before) && assigned.matches(identifier.after)) ||
         (language != Language::go && trim(identifier.before).empty() && field.matches(identifier.after)) ||
         (language != Language::go && !identifier.after.starts_with('(') &&
          follows_type({piece, identifier.name, identifier.after}));
}

}  // namespace backhaul::concerns
