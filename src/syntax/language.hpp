#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/pattern.hpp"

/// Reads source by its shape, with no parser. All that differs between languages is in one table.
namespace backhaul::syntax {

/// A regular expression of the table, compiled when it is first needed. An empty one matches nothing.
class Shape {
public:
  Shape() = default;
  Shape(std::string expression);
  Shape(const char* expression) : Shape(std::string(expression)) {}

  [[nodiscard]] bool matches(std::string_view text) const;
  /// The groups that took part in the first match, joined by dots. Empty if nothing matches.
  [[nodiscard]] std::string captured(std::string_view text) const;

private:
  struct Lazy;
  std::shared_ptr<Lazy> lazy_;
};

/// In a line that is matched against a shape with `NAME` in it, one of these stands in place of that name.
inline constexpr char name_in_capitals = '\x01';
inline constexpr char other_name = '\x02';

/// What opens and closes a comment or a string.
struct Delimiter {
  std::string_view open;
  std::string_view close;  ///< Empty for a here-document, which names its own end.
  bool is_comment = false;
  bool spans_lines = false;
  bool after_space = false;  ///< Within a word, as in `$#` or a URL, it opens nothing.
};

enum class Kind { program, script, settings, prose, other };

/// The files that are merged by key.
enum class Format { none, json, yaml, ini, requirements, go_mod };

/// One row of the table. Languages whose files can use each other's names share a row.
struct Language {
  Kind kind = Kind::other;
  std::string_view endings;  ///< Or whole file names. In lower case, with spaces between them.
  Shape paths;               ///< For files that no row claims by their ending.
  Shape test_file = R"((?i)^tests?[_.-]|[_.-](?:tests?|spec)\.)";
  Shape fixtures;   ///< The name of a file that only a test runner reads, wherever it lies.
  Shape test;       ///< A line that defines a test. Captures its name, unless the file is one test.
  Shape test_mark;  ///< A line that makes a test of the function below it.
  Shape test_code;  ///< A line that makes the item below it exist only for tests.
  Shape example;    ///< The first line of an example in a comment or string that is run as a test.
  bool has_inline_tests = false;  ///< Whether any of its files may have test functions among its code.
  std::vector<Delimiter> delimiters;

  Shape heading;  ///< Captures the function, type or test that a line opens; in settings, the key.
  Shape section;  ///< A line that those after it come under, however they are indented.
  bool indentation_is_syntax = false;
  Format format = Format::none;

  Shape import;      ///< The first line of a statement that imports.
  Shape imported;    ///< In such a statement, `NAME` is what the file gains.
  Shape signature;   ///< The first line of a function's head, in which names are parameters.
  Shape definition;  ///< `NAME` is defined, so that other files could use it.
  Shape binding;     ///< `NAME` gets a meaning within its function.
  std::string_view after_label = "=:";  ///< What follows the name of an argument or a field, as in `size=1`.
  bool declares_by_type = false;        ///< Whether `int NAME;` defines it.
  bool needs_imports = false;           ///< Whether a file sees only what it defines or imports.
  Shape module;                         ///< Captures the part of a path by which the file is imported.

  [[nodiscard]] bool is_code() const { return kind == Kind::program || kind == Kind::script; }
};

/// By the file's name. A template such as `a.py.in` has the language of what it makes. Rows are told apart by
/// their addresses.
const Language& language_of(std::string_view path);

/// The path up to and with its first folder that is named as one of tests. Empty if it has none.
std::string_view test_folder_of(std::string_view path);
/// Whether a path is named as tests and their data usually are.
bool is_test_file(std::string_view path);
/// Whether it is prose, or lies among the documentation.
bool is_documentation(std::string_view path);

}  // namespace backhaul::syntax
