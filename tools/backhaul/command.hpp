#pragma once

#include <functional>
#include <variant>

#include "invocation.hpp"

namespace backhaul::cli {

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

}  // namespace backhaul::cli
