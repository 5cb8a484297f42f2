#include "cases/missing_names.hpp"

#include <algorithm>
#include <set>

#include "syntax/code.hpp"
#include "syntax/words.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul::cases {
namespace {

/// How programs say that something is not there. A group captures its name, since a bug can say the same of a
/// name that the target has. A row without a group always counts.
const std::vector<Pattern>& ways_to_lack() {
  static const std::vector<Pattern> rows{
      // Python
      Pattern(R"(\b(?:ImportError|ModuleNotFoundError)(?:: |\r?\n|$)|cannot import name|No module named)"),
      Pattern(
          R"(fixture '\w+' not found|\(\) takes .{1,30} positional arguments?|\(\) missing \d+ required)"),
      Pattern(
          R"((?:has no attribute|does not have the attribute|unexpected keyword argument|\bname) ['"](\w+)['"])"),
      Pattern(R"(\bhasattr\(.*['"](\w+)['"]\))"),
      // JavaScript, Ruby, Perl and Tcl
      Pattern(
          R"(Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|not provide an export named|\bLoadError\b|Can't locate )"),
      Pattern(R"(([\w$]+)\)? is not (?:a function|a constructor|defined))"),
      Pattern(
          R"((?:[Uu]ndefined (?:method|local variable or method|subroutine)|uninitialized constant|invalid command name) [`'"&]?(?:\w+::)*(\w+))"),
      // Java, and compilers and linkers that a test runs
      Pattern(
          R"(NoSuch(?:Method|Field)(?:Error|Exception)|NoClassDefFoundError|ClassNotFoundException|Unresolved compilation|cannot find symbol)"),
      Pattern(
          R"(undefined (?:symbol|reference)|\bundefined: \w|has no (?:field or method|member named)|\[(?:build|setup) failed\])"),
      Pattern(
          R"(implicit declaration of|was not declared in this scope|undeclared identifier|\berror\[E0\d+\]|Couldn't compile the test)"),
      // Options and commands
      Pattern(
          R"((?i)(?:unknown|unrecogni[sz]ed|unexpected|invalid|illegal|no such) (?:\w+ )?(?:option|argument|flag|command|subcommand|choice|field)s?\W+(\w[\w-]*))"),
      Pattern(R"(flag provided but not defined: -+([\w-]+)|([^/\s:]+): (?:command )?not found)"),
      // Files
      Pattern(R"((?i)([^/\s:'"]+)['"]?(?::| \() ?(?:\[Errno 2\] )?no such file)"),
      Pattern(
          R"((?i)(?:no such file or directory[:,](?: \w+)?|cannot open|can't open|NoSuchFileException:) ['"]?(?:[^'"\s]*/)?([^/'"\s:]+))"),
  };
  return rows;
}

/// How a failure shows that a test asked for a key, a file or an option. Bugs do that all the time, so it
/// counts only if the name is new.
const std::vector<Pattern>& ways_to_ask() {
  static const std::vector<Pattern> rows{
      Pattern(R"((?m)\b(?:KeyError|AttributeError): '?([\w.-]+)'?\r?$|['"](\w+)['"] in (?:dir|vars)\()"),
      Pattern(
          R"(\b(?:exists|existsSync|isfile|isdir)\(['"](?:[^'"]*/)?([^/'"]+)['"]|([\w.-]+)['"]\)+\.(?:exists|is_file)\b)"),
      Pattern(R"(\bCommand '\[.*?[/'"]([\w-]+\.\w{1,4})['"].*\]' returned)"),
      Pattern(R"(['"]--(\w[\w-]*))"),
  };
  return rows;
}

enum class Brought { again, anew };

/// Whether the fix adds a file of that name, or has the name more often than the target.
bool brings(const git::Objects& objects, const FileChanges& fix, const std::string& name, Brought how) {
  return std::ranges::any_of(fix, [&](const git::FileChange& change) {
    if (!change.before && syntax::count_word(change.path, name) > 0) return true;
    if (how == Brought::anew && (syntax::is_documentation(change.path) || !change.before)) return false;
    const std::string before = objects.content(change.before);
    const std::string after = objects.content(change.after);
    // An option's name is often spelt otherwise in the code.
    return std::ranges::any_of(Strings{name, replace_all(name, "-", "_")}, [&](const std::string& word) {
      const size_t had = syntax::count_word(lower(before), lower(word));
      return syntax::count_word(lower(after), lower(word)) > had && (how == Brought::again || had == 0);
    });
  });
}

/// The names that the new lines of the tests import, or take from an object.
syntax::NameSet names_taken_by(const TestFiles& tests) {
  syntax::NameSet names;
  for (const auto& file : tests) {
    const syntax::Code code(file.added_lines, syntax::language_of(file.path));
    for (size_t line = 0; file.is_code && line < code.lines().size(); ++line) {
      for (const auto& mention : code.mentions_in(line)) {
        if (mention.is_member() || code.is_import(line)) names.emplace(mention.name);
      }
    }
  }
  return names;
}

bool defines_anew(const git::Objects& objects, const git::FileChange& change, const syntax::NameSet& names) {
  const syntax::Code after(objects.content(change.after), syntax::language_of(change.path));
  const std::string before = objects.content(change.before);
  return after.language.is_code() &&
         std::ranges::any_of(after.mentions_of(names), [&](const syntax::Mention& mention) {
           return (after.role_of(mention) != syntax::Role::use || mention.after.starts_with(" = ")) &&
                  syntax::count_word(before, mention.name) == 0;
         });
}

bool takes_new_name(const git::Objects& objects, const FileChanges& fix, const TestFiles& tests) {
  static const Pattern key(R"(\w\[["']([\w.-]+)["']\])");
  for (const auto& file : tests) {
    for (const auto& found : key.find_all(file.added_lines)) {
      if (brings(objects, fix, std::string(found[1]), Brought::anew)) return true;
    }
  }
  const syntax::NameSet taken = names_taken_by(tests);
  return std::ranges::any_of(fix, [&](const auto& change) { return defines_anew(objects, change, taken); });
}

/// The line of `text` on which `part` of it starts.
std::string line_with(std::string_view text, std::string_view part) {
  const size_t start = text.substr(0, part.data() - text.data()).rfind('\n') + 1;
  return std::string(trim(truncate(trim(first_line(text.substr(start))), 400)));
}

}  // namespace

std::optional<std::string> lack_of_name_in(std::string_view text, const git::Objects& objects,
                                           const FileChanges& fix, const TestFiles& tests) {
  for (const Brought how : {Brought::again, Brought::anew}) {
    std::set<std::string> seen;
    for (const auto& row : how == Brought::again ? ways_to_lack() : ways_to_ask()) {
      for (const auto& found : row.find_all(text)) {
        const std::string name = syntax::concat(std::span(found).subspan(1));
        if (found.size() == 1 || (seen.insert(name).second && brings(objects, fix, name, how)))
          return line_with(text, found[0]);
      }
    }
  }
  // In some languages a name that is not there has a value, and so the failure does not give the name.
  static const Pattern no_value(R"(\b(?:undefined|undef|nil)\b)");
  const auto found = no_value.find(text);
  if (found && takes_new_name(objects, fix, tests)) return line_with(text, (*found)[0]);
  return std::nullopt;
}

}  // namespace backhaul::cases
