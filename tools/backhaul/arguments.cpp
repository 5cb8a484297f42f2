#include "arguments.hpp"

#include <CLI/CLI.hpp>

#include "backhaul_version.hpp"

namespace backhaul::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  CLI::Option* declared = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.name, **flag, option.help);
    return;
  }
  if (Strings* const* list = std::get_if<Strings*>(&option.target)) {
    declared = app.add_option(option.name, **list, option.help);
    // Otherwise `--to a 123` would take both words.
    if (option.name.starts_with('-')) declared->allow_extra_args(false);
  } else {
    declared = app.add_option(option.name, *std::get<std::string*>(option.target), option.help);
  }
  declared->type_name(option.value)->required(option.required);
}

/// An error for a word that is no command or option, with the nearest that is.
Error unknown_word(const std::string& word, const std::vector<Command>& commands, const Command* chosen,
                   Globals& globals) {
  Strings known;
  for (const auto& option : globals.options()) known.push_back(option.name);
  if (chosen != nullptr) {
    for (const auto& option : chosen->options) known.push_back(option.name);
  } else {
    for (const auto& command : commands) known.push_back(command.name);
  }
  const std::string help = chosen != nullptr ? "backhaul " + chosen->name + " --help" : "backhaul --help";
  const auto near = nearest(word, known);
  return {ErrorKind::usage, "unexpected argument '" + word + "'",
          near ? "Did you mean '" + *near + "'?" : "See `" + help + "`."};
}

}  // namespace

std::vector<Option> Globals::options() {
  return {{"-C", "DIR", "Work in the clone at DIR", &directory},
          {"--policy", "FILE", "Read this policy, not the default branch's .github/backhaul.yml", &policy},
          {"--repo", "OWNER/NAME", "The GitHub repository, if not the remote's", &repository},
          {"--remote", "NAME", "The git remote, if not origin", &remote},
          {"--json", "", "Print one JSON object on standard output", &json},
          {"--verbose", "", "Show every git call, request and line of step output", &verbose}};
}

const Command* parse_arguments(const Strings& arguments, Globals& globals,
                               const std::vector<Command>& commands, Console& console) {
  CLI::App app(product_summary, "backhaul");
  app.set_version_flag("--version", std::string("backhaul ") + product_version, "Print the version");
  app.require_subcommand(0, 1)->fallthrough();
  app.get_formatter()->column_width(26);
  for (const auto& option : globals.options()) declare(app, option);
  for (const auto& command : commands) {
    CLI::App* sub = app.add_subcommand(command.name, command.summary);
    sub->group("Commands")
        ->footer("Global options are in `backhaul --help`.\n\nExample:\n  " + command.example);
    for (const auto& option : command.options) declare(*sub, option);
  }
  app.footer("Example:\n  " + commands.front().example);
  const auto chosen = [&]() -> const Command* {
    const auto found = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& command) { return app.got_subcommand(command.name); });
    return found == commands.end() ? nullptr : &*found;
  };
  try {
    Strings reversed(arguments.rbegin(), arguments.rend());
    app.parse(reversed);
  } catch (const CLI::Success& answered) {
    std::ostringstream text;
    app.exit(answered, text, text);
    console.print(text.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const Strings extra = app.remaining(true);
    if (!extra.empty()) throw unknown_word(extra.front(), commands, chosen(), globals);
    throw Error(ErrorKind::usage, error.what(),
                "See `backhaul " + (chosen() != nullptr ? chosen()->name + " " : "") + "--help`.");
  }
  if (chosen() == nullptr) {
    console.complain(app.help());
    throw Error(ErrorKind::usage, "no command was given", "Choose one of the commands above.");
  }
  return chosen();
}

}  // namespace backhaul::cli
