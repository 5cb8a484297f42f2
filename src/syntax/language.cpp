#include "syntax/language.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

constexpr Delimiter slash_comment{.open = "//", .close = "\n", .is_comment = true};
constexpr Delimiter star_comment{.open = "/*", .close = "*/", .is_comment = true, .spans_lines = true};
constexpr Delimiter hash_comment{.open = "#", .close = "\n", .is_comment = true};
constexpr Delimiter markup_comment{.open = "<!--", .close = "-->", .is_comment = true, .spans_lines = true};
constexpr Delimiter double_quotes{.open = "\"", .close = "\""};
constexpr Delimiter single_quotes{.open = "'", .close = "'"};
constexpr Delimiter triple_double_quotes{.open = R"(""")", .close = R"(""")", .spans_lines = true};
constexpr Delimiter triple_single_quotes{.open = "'''", .close = "'''", .spans_lines = true};
constexpr Delimiter backticks{.open = "`", .close = "`", .spans_lines = true};
constexpr Delimiter fenced_block{.open = "```", .close = "```", .spans_lines = true};
constexpr Delimiter here_document{.open = "<<", .spans_lines = true, .after_space = true};

constexpr Delimiter spaced(Delimiter delimiter) {
  delimiter.after_space = true;
  return delimiter;
}

/// A shape in which `NAME` stands for the name that is asked about, and `CAPITALS` and `MIXED` for one that
/// is or is not all in capitals.
Shape with_name(const Strings& alternatives) {
  std::string expression = replace_all(join(alternatives, "|"), "NAME", "(?:CAPITALS|MIXED)");
  expression = replace_all(expression, "CAPITALS", {&name_in_capitals, 1});
  return replace_all(expression, "MIXED", {&other_name, 1});
}

std::string after_keyword(std::string_view keywords) {
  return fmt::format(R"((?:^|\s)(?:{})\s+NAME)", keywords);
}

/// Captures the name after one of the keywords, which may follow modifiers such as `public`.
std::string opened_by(std::string_view keywords) {
  return fmt::format(R"(^(?:[\w@]+\s+)*?(?:{})\s+([\w:.]*\w))", keywords);
}

/// To add a language, add a row. The last is for every file that no other row claims.
std::vector<Language> make_languages() {
  // Without spaces, `name=value` in the middle of a file is more often an argument.
  const std::string assigned = R"(^\s*(?:self\.|this\.)?NAME(?:\s*:[^:=][^=]*)?\s+=\s)";
  const std::string assigned_in_list = R"(^[\w\s,(\[{*]*NAME[\w\s,)\]}]*(?::=|\s=\s))";
  const std::string loop_variable = R"(\b(?:as|for)\s[\w\s,(]*NAME)";
  const std::string field_or_label = R"(^\s*NAME\s*:(?:[^:]|$))";
  const std::string enumerator = R"(^\s*CAPITALS\s*,\s*$)";
  const std::string case_label = R"(|^(case\s.*):$)";
  const std::string named_test = R"(|^(?:@?test|it|describe|context|t\.Run)[ (]+["'{]([^"'}]+))";
  const std::string struct_head = R"(|^(?:\w+\s+)*(?:struct|enum|union|namespace)\s+(\w+)[^(=]*$)";
  const std::string setting =
      R"re(^(\[[^\[\]]+\])$|^"?([\w.-]+)"?\s*[=:](?:[^=]|$)|^["']?(\w[\w.-]*)(?:\[[^\]]*\])?\s*(?:[<>]|[=~!]=))re";
  const std::vector<Delimiter> like_c{slash_comment, star_comment, double_quotes, single_quotes};
  const std::vector<Delimiter> like_shell{spaced(hash_comment), double_quotes, single_quotes, here_document};
  const std::vector<Delimiter> like_toml{spaced(hash_comment), triple_double_quotes, triple_single_quotes,
                                         double_quotes, single_quotes};
  return {
      // C, C++, CUDA and Objective-C.
      {.kind = Kind::program,
       .endings = "c h cc hh cpp hpp cxx hxx cu cuh inl ipp tpp m mm",
       .test =
           R"(^(?:[A-Z]+_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)|^(?:\w*TEST_CASE\w*|SCENARIO)\s*\((?:\w+,\s*)?"([^"]+))"
           R"(|^(?:BOOST_AUTO_TEST_CASE|START_TEST)\s*\(\s*(\w+)|^(?:int\s+)?main\s*\()",
       .delimiters = like_c,
       .heading = opened_by("class") + struct_head + case_label,
       .section = "^(?:public|protected|private):$",
       .import = R"(^\s*#\s*(?:include|import)\b)",
       .definition = with_name(
           {after_keyword(R"(#\s*define|class|concept)"), assigned, enumerator,
            // `struct stat st;` defines no `stat`.
            R"((?:(?:^|\s)(?:struct|enum|union|namespace|using|const)\s+|^\}\s*)NAME\s*(?:[{=;]|:[^:]|$))",
            // A function whose type is on the line above. In capitals, it is a macro being called.
            R"(^MIXED\s*\(.*[^;]\s*$)"}),
       .binding = with_name(
           {assigned_in_list, loop_variable, field_or_label, R"(\b(?:typename|auto&*\s*\[[\w\s,]*)\s*NAME)"}),
       .declares_by_type = true},
      // Go. A file is imported by its folder, and an import is named by the end of a string.
      {.kind = Kind::program,
       .endings = "go",
       .test_file = R"(_test\.go$)",
       .test = R"(^func\s+(?:\([^)]*\)\s*)?((?:Test|Example|Fuzz)\w*)\((?:\w+ \*\w*\.?[TF])?\))",
       .delimiters = {slash_comment, star_comment, double_quotes, single_quotes, backticks},
       .heading = R"(^(?:func|type)\s+(?:\(\w*\s*\*?(\w+)[^)]*\)\s*)?(\w+))" + case_label + named_test,
       .import = R"(^import\b)",
       .imported = with_name({R"(NAME"\s*$)", R"(NAME\s+")"}),
       .signature = R"(\bfunc\b)",
       .definition = with_name({after_keyword(R"(func(?:\s*\([^)]*\))?|type|var|const)"), assigned,
                                // A field, a method of an interface, or one of a group of constants.
                                R"(^\s*NAME(?:\s+[\w*\[]|\s*$|\(.*\) \S))"}),
       .binding = with_name({assigned_in_list, loop_variable, "NAME :="}),
       .module = "^(.*)/"},
      // Java and its relatives.
      {.kind = Kind::program,
       .endings = "java kt kts scala groovy cs swift dart php",
       .test_file = R"(^Test[A-Z]|(?:Tests?|Spec|_test)\.\w+$)",
       .test = R"(^(?:public\s+)?(?:void|func(?:tion)?)\s+(test\w*)\s*\()",
       .test_mark = R"(^(?:@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test|\[(?:Test|Fact|Theory)\w*)\b)",
       .delimiters = {slash_comment, star_comment, triple_double_quotes, double_quotes, single_quotes},
       .heading = opened_by("class|interface|trait|def|func?|function") + struct_head + case_label,
       .import = R"(^\s*(?:import|use)\s+[^\s=:])",
       .signature = R"(\b(?:def|func?|function)\b|=>)",
       .definition =
           with_name({after_keyword("class|interface|trait|enum|struct|def|func?|function|let|var|val"),
                      assigned, enumerator}),
       .binding = with_name({assigned_in_list, loop_variable, field_or_label}),
       .declares_by_type = true,
       .module = R"(^(.*)\.)"},
      // JavaScript and TypeScript.
      {.kind = Kind::program,
       .endings = "js jsx mjs cjs ts tsx",
       .test =
           R"re(^(?:await\s+)?(?:x?it|x?test|t\.test|specify)(?:\.\w+)*\(\s*(?:"([^"]+)|'([^']+)|`([^`]+)))re",
       .delimiters = {slash_comment, star_comment, double_quotes, single_quotes, backticks},
       .heading = opened_by("class|function|interface|module|type") + struct_head + case_label + named_test,
       .import = R"(^\s*import\s+[^\s=:]|\brequire\(["'])",
       .imported = with_name({R"((?:^|[\s,{])NAME\s*(?:[,}=]|as\b|from\b|$))"}),
       .signature = R"(\bfunction\b|=>)",
       .definition =
           with_name({after_keyword(R"(function\*?|class|interface|type|enum|namespace|const|let|var)"),
                      assigned, R"(^\s*(?:(?:async|static|get|public|private) )*NAME\(.*\).*\{\s*$)"}),
       .binding = with_name({assigned_in_list, loop_variable, field_or_label}),
       .needs_imports = true,
       .module = R"(^(.*?)(?:/index)?\.\w+$)"},
      // Python and Cython, which declares by type.
      {.kind = Kind::program,
       .endings = "py pyi pyx pxd pxi",
       .test_file = R"(^(?:test_|tests?\.|conftest\.)|_tests?\.)",
       .fixtures = R"(^conftest\.)",
       .test = R"(^(?:async\s+)?def\s+(test\w*)\s*\()",
       .example = "^>>> ",
       .delimiters = {hash_comment, triple_double_quotes, triple_single_quotes, double_quotes, single_quotes},
       .heading = opened_by("def|class") + struct_head + case_label,
       .indentation_is_syntax = true,
       .import = R"(^\s*(?:from\s+\S+\s+c?import\b|c?import\s+[^\s=:]))",
       .imported = with_name({R"((?:^|[\s,(])NAME(?:\.[\w.]+)?\s*(?:[,)\\]|\bas\b|$))"}),
       .signature = R"(\b(?:c?p?def|lambda)\b)",
       .definition = with_name({after_keyword("def|class|struct|enum"), assigned, "^NAME="}),
       .binding = with_name({assigned_in_list, loop_variable, field_or_label, "NAME :="}),
       .after_label = "=",
       .declares_by_type = true,
       .needs_imports = true,
       .module = R"(^(.*?)(?:/__init__)?\.\w+$)"},
      // Rust, where `'a` is a lifetime.
      {.kind = Kind::program,
       .endings = "rs",
       .test = R"(^\w+!\s*[({]\s*([a-z_]\w*)\s*[,:])",
       .test_mark = R"(^#\[(?:\w+::)*(?:rs)?test(?:_case)?\b)",
       .test_code = R"(^#\[cfg\((?:all\()?test\b)",
       .example = R"(^//[/!] *```(?:rust|should_panic|no_run|compile_fail|edition\d+|[, ])*$)",
       .has_inline_tests = true,
       .delimiters = {slash_comment, star_comment, double_quotes},
       .heading = opened_by(R"((?:pub\(\w+\)\s+)?(?:fn|trait|mod))") + struct_head + R"(|^(impl\b[^{]*))",
       .import = R"(^\s*(?:pub\s+)?use\s)",
       .imported = with_name({R"(NAME\s*(?:[,;}]|$))"}),
       .signature = R"(\bfn\b|=>)",
       .definition =
           with_name({after_keyword("fn|struct|enum|union|trait|type|mod|const|static|macro_rules!|let|mut"),
                      assigned, enumerator}),
       .binding = with_name({assigned_in_list, loop_variable, field_or_label}),
       .module = R"(^(.*?)(?:/mod)?\.rs$)"},
      // Shells, build scripts and their like. Their variables are global.
      {.kind = Kind::script,
       .endings = "sh bash bats zsh rb pl pm tcl cmake mk am nix ex exs makefile cmakelists.txt",
       .test =
           R"re(^(?:@?test|it|subtest|test_expect_success)[ (]+(?:"([^"]+)"|'([^']+)'|\{([^}]+)\})\s*(?:[{',]|do\b|=>)|^def\s+(test\w*))re",
       .delimiters = like_shell,
       .heading = opened_by("def|class|module|function|proc|sub") + named_test,
       .import = R"(^\s*(?:import|use|include|require(?:_relative)?|source)\s+[^\s=:])",
       .signature = R"(\b(?:def|function)\b)",
       .definition = with_name({after_keyword("def|class|module|function|proc|sub|let"), assigned,
                                R"(^\s*(?:function|macro)\s*\(\s*NAME)", R"(^\s*NAME(?:=|\s*\(\)))"}),
       .binding = with_name({assigned_in_list, loop_variable, field_or_label}),
       .module = R"(^(.*)\.)"},
      // Each stage of a container's recipe is a section.
      {.paths = "(?:Docker|Container)file[^/]*$", .delimiters = like_shell, .section = "^FROM "},
      // JSON, with comments.
      {.kind = Kind::settings,
       .endings = "json jsonc",
       .delimiters = {slash_comment, star_comment, double_quotes},
       .heading = R"re(^"((?:[^"\\]|\\.)*)"\s*:)re",
       .format = Format::json},
      // YAML, whose values are often shell scripts.
      {.kind = Kind::settings,
       .endings = "yml yaml",
       .delimiters = like_shell,
       .heading = R"re(^["']?(\w[^"':]*)["']?:(?:\s|$))re",
       .format = Format::yaml},
      // TOML, INI and properties. A key is a section, a setting, or a package that is pinned in a list.
      {.kind = Kind::settings,
       .endings = "toml ini cfg properties env",
       .delimiters = like_toml,
       .heading = setting,
       .format = Format::ini},
      // Settings that only look like those, and are never merged by key.
      {.kind = Kind::settings, .endings = "conf", .delimiters = like_toml, .heading = setting},
      // pip's requirements and constraints.
      {.kind = Kind::settings,
       .paths = R"((?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)$)",
       .delimiters = like_shell,
       .heading = R"(^(\w[\w.-]*)\s*(?:[\[<>=~!;@]|$))",
       .format = Format::requirements},
      // Go's list of modules.
      {.kind = Kind::settings,
       .endings = "go.mod",
       .delimiters = {spaced(slash_comment)},
       .heading = R"(^((?:(?:require|replace|exclude|retract|tool) +)?[^\s(]+))",
       .format = Format::go_mod},
      // Prose. Any other `.txt` may as well be data that the program or its build reads.
      {.kind = Kind::prose,
       .endings = "md rst adoc markdown news changes changelog readme authors license",
       .paths =
           R"((?i)(?:change|news|history|release|notes|readme|licen[cs]e|copying|authors|\bdocs?/).*\.txt$)",
       .delimiters = {markup_comment, fenced_block, triple_double_quotes}},
      // Anything else is read by the conventions that most languages share.
      {.delimiters = {spaced(hash_comment), spaced(slash_comment), spaced(star_comment), markup_comment,
                      triple_double_quotes, triple_single_quotes, fenced_block, double_quotes, single_quotes,
                      here_document},
       .heading =
           opened_by("def|class|fn|func|function|module|proc|sub") + struct_head + case_label + named_test,
       .section = "^(?:public|protected|private):$"},
  };
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

struct Shape::Lazy {
  std::string expression;
  std::once_flag compiled;
  std::unique_ptr<Pattern> pattern;

  const Pattern& get() {
    std::call_once(compiled, [&] { pattern = std::make_unique<Pattern>(expression); });
    return *pattern;
  }
};

Shape::Shape(std::string expression) : lazy_(std::make_shared<Lazy>()) {
  lazy_->expression = std::move(expression);
}

bool Shape::matches(std::string_view text) const {
  return lazy_ && lazy_->get().matches(text);
}

std::string Shape::captured(std::string_view text) const {
  Strings parts;
  const auto groups = lazy_ ? lazy_->get().find(text) : std::nullopt;
  for (size_t i = 1; groups && i < groups->size(); ++i) {
    if (!(*groups)[i].empty()) parts.emplace_back(trim((*groups)[i]));
  }
  return join(parts, ".");
}

const Language& language_of(std::string_view path) {
  static const std::vector<Language> languages = make_languages();
  static const auto by_ending = [] {
    std::map<std::string, const Language*> index;
    for (const auto& language : languages) {
      for (const auto& ending : split(language.endings, ' ')) index[ending] = &language;
    }
    return index;
  }();
  std::string name = lower(file_name(path));
  if (name.ends_with(".in")) name.resize(name.size() - 3);
  for (const auto& key : {name, name.substr(name.rfind('.') + 1)}) {
    if (const auto found = by_ending.find(key); found != by_ending.end()) return *found->second;
  }
  return *std::find_if(languages.begin(), std::prev(languages.end()),
                       [&](const Language& language) { return language.paths.matches(path); });
}

std::string_view test_folder_of(std::string_view path) {
  static const Pattern folder(R"((?i)^(?:.*?[/_.-])??(?:tests?|testing|testdata|specs?)(?:[_-][^/]*)?/)");
  const auto found = folder.find(path);
  return found ? found->front() : "";
}

bool is_test_file(std::string_view path) {
  return !test_folder_of(path).empty() || language_of(path).test_file.matches(file_name(path));
}

bool is_documentation(std::string_view path) {
  static const Pattern folder(R"((?i)^(?:changes|changelog(?:\.d)?|news)/|(?:^|/)docs?/)");
  return language_of(path).kind == Kind::prose || folder.matches(path);
}

}  // namespace backhaul::syntax
