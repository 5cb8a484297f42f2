#pragma once

#include <functional>
#include <variant>

#include "console.hpp"
#include "pipeline/job.hpp"

namespace backhaul::cli {

/// What a command runs with.
class Invocation {
public:
  Invocation(pipeline::Settings settings, Console& console)
      : settings_(std::move(settings)), console_(console) {}

  /// May be changed until `session` is first called.
  pipeline::Settings& settings() { return settings_; }
  pipeline::Session& session();
  Console& console() { return console_; }

  /// Prints results as text or JSON and gives the exit code.
  int finish(const Results& results);

private:
  pipeline::Settings settings_;
  Console& console_;
  std::optional<pipeline::Session> session_;
};

/// An option or, if its name has no dash, an argument.
struct Option {
  std::string name;
  std::string value;  ///< What its value is called in help; empty for a flag or an argument.
  std::string help;
  std::variant<bool*, std::string*, Strings*> target;
  bool required = false;
};

/// A command as data. Parsing, help, the reference, the man page and completion all come from it.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;  ///< Their targets live as long as `run` does.
  std::function<int(Invocation&)> run;
};

int exit_code(ErrorKind kind);
int exit_code(const Results& results);

}  // namespace backhaul::cli
