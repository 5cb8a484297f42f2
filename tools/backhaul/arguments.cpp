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
  // With `--hand-off "$UNSET"`, taking the option for absent would publish what was meant to be held.
  declared->check([](const std::string& value) { return value.empty() ? "its value is empty" : ""; });
}

Strings names_of(const std::vector<Option>& options) {
  Strings names;
  for (const auto& option : options) names.push_back(option.name);
  return names;
}

std::string see_help(const Command* chosen) {
  return "See `backhaul " + (chosen != nullptr ? chosen->name + " " : "") + "--help`.";
}

/// The next step after a word that is no command or option.
std::string hint_for(const std::string& word, const std::vector<Command>& commands, const Command* chosen,
                     Globals& globals) {
  const Strings own = chosen != nullptr ? names_of(chosen->options) : Strings();
  if (word.starts_with('-') && has(own, word)) return "Put it after `" + chosen->name + "`.";
  Strings known;
  if (word.starts_with("--")) {
    // As in `git cherry-pick --continue`.
    if (word == "--continue" || word == "--abort") return "Run `backhaul " + word.substr(2) + "`.";
    known = names_of(globals.options());
    append(known, own);
    std::erase_if(known, [](const auto& name) { return !name.starts_with("--"); });
  } else if (word.starts_with('-')) {
    return see_help(chosen);  // One letter is near to every other.
  } else if (chosen == nullptr) {
    for (const auto& command : commands) known.push_back(command.name);
  } else if (has(own, "--to")) {
    return "Name a branch with --to. " + see_help(chosen);
  }
  const auto near = nearest(word, known);
  return near ? "Did you mean '" + *near + "'?" : see_help(chosen);
}

/// In the order that CLI11 takes them, with `help pick` and `version` read as git reads them.
Strings reversed_words(const Strings& arguments) {
  Strings words(arguments.rbegin(), arguments.rend());
  if (!words.empty() && (words.back() == "help" || words.back() == "version")) {
    const std::string flag = "--" + words.back();
    words.pop_back();
    words.insert(words.begin(), flag);
  }
  return words;
}

}  // namespace

std::vector<Option> Globals::options() {
  return {{"-C", "DIR", "Work in the clone at DIR", &directory},
          {"--policy", "FILE", "Read this policy, not the default branch's .github/backhaul.yml", &policy},
          {"--repo", "OWNER/NAME", "The repository on the forge, if not the remote's", &repository},
          {"--remote", "NAME", "The git remote, if not origin", &remote},
          {"--forge", "KIND",
           "The kind of server (github, gitea or forgejo), if the remote's URL does not show it", &forge},
          {"--downstream-repo", "OWNER/NAME", "Backport to the branches of this other repository",
           &downstream_repo},
          {"--json", "", "Print one JSON object on standard output", &json},
          {"--verbose", "",
           "Show every git call, request and line of step output, and what path rules left out", &verbose}};
}

const Command* parse_arguments(const Strings& arguments, Globals& globals,
                               const std::vector<Command>& commands, Console& console) {
  CLI::App app(product_summary, "backhaul");
  app.set_version_flag("--version", std::string("backhaul ") + product_version, "Print the version");
  app.require_subcommand(0, 1)->fallthrough();
  app.get_formatter()->column_width(26);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const auto& option : globals.options()) declare(app, option);
  for (const auto& command : commands) {
    CLI::App* sub = app.add_subcommand(command.name, command.summary);
    sub->group("Commands")
        ->footer("Global options are in `backhaul --help`.\n\nExample:\n  " + command.example);
    for (const auto& option : command.options) declare(*sub, option);
  }
  app.footer(
      "The policy is backhaul's configuration file, usually .github/backhaul.yml.\n"
      "`backhaul COMMAND --help` describes a command.\n\nExample:\n  " +
      commands.front().example);
  const auto chosen = [&]() -> const Command* {
    const auto found = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& command) { return app.got_subcommand(command.name); });
    return found == commands.end() ? nullptr : &*found;
  };
  try {
    Strings words = reversed_words(arguments);
    app.parse(words);
  } catch (const CLI::Success& answered) {
    std::ostringstream text;
    app.exit(answered, text, text);
    console.print(text.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const Strings extra = app.remaining(true);
    if (extra.empty()) throw Error(ErrorKind::usage, error.what(), see_help(chosen()));
    throw Error(ErrorKind::usage, "unexpected argument '" + extra.front() + "'",
                hint_for(extra.front(), commands, chosen(), globals));
  }
  if (chosen() == nullptr) {
    console.complain(app.help());
    throw Error(ErrorKind::usage, "no command was given", "Choose one of the commands above.");
  }
  return chosen();
}

}  // namespace backhaul::cli
