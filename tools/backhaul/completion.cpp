#include <fmt/format.h>

#include "arguments.hpp"
#include "commands.hpp"

namespace backhaul::cli {
namespace {

/// Reads the same in all three shells.
constexpr const char* list_branches =
    "git for-each-ref --format='%(refname)' refs/heads refs/remotes 2>/dev/null |"
    " sed -E 's,^refs/(heads|remotes/[^/]+)/,,; /^HEAD$/d'";

bool is_named(const Option& option) {
  return option.name.starts_with('-');
}

bool takes_path(const Option& option) {
  return has(Strings{"DIR", "FILE", "PATH"}, option.value);
}

bool takes_branch(const Option& option) {
  return (is_named(option) ? option.value : option.name) == "BRANCH";
}

std::string flag_names(const std::vector<Option>& options) {
  Strings names;
  for (const auto& option : options) {
    if (is_named(option)) names.push_back(option.name);
  }
  return join(names, " ");
}

/// Also completes `git backhaul`: git's own completion looks for a function of that name.
std::string bash_completion() {
  Globals globals;
  std::vector<Option> all = globals.options();
  Strings names;
  std::string cases;
  for (const auto& command : all_commands()) {
    names.push_back(command.name);
    append(all, command.options);
    const bool starts_with_branch = !command.options.empty() && command.options[0].name == "BRANCH";
    cases += fmt::format("    {}) offers=\"{}{}\"; break ;;\n", command.name, flag_names(command.options),
                         starts_with_branch ? " $(_backhaul_branches)" : "");
  }
  Strings before_path;
  for (const auto& option : all) {
    if (takes_path(option)) add_once(before_path, option.name);
  }
  return fmt::format(R"sh(_backhaul_branches() {{ {}; }}
_backhaul() {{
  local word offers='{}'
  COMPREPLY=()
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
  --to) offers=$(_backhaul_branches) ;;
  {}) return ;;
  *)
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do case $word in
{}    esac; done
    offers+=' {} --help'
    ;;
  esac
  # Not compgen -W, which would expand what a branch's name holds.
  for word in $offers; do
    [[ $word != "${{COMP_WORDS[COMP_CWORD]}}"* ]] || COMPREPLY+=("$(printf %q "$word")")
  done
}}
_git_backhaul() {{ _backhaul; }}
complete -o default -F _backhaul backhaul git-backhaul
)sh",
                     list_branches, join(names, " "), join(before_path, " | "), cases,
                     flag_names(globals.options()));
}

std::string fish_options(const std::string& condition, const std::vector<Option>& options) {
  std::string text;
  for (const auto& option : options) {
    if (!is_named(option) && !takes_branch(option)) continue;
    text += "complete -c backhaul" + condition;
    if (is_named(option)) {
      text += option.name.starts_with("--") ? " -l " + option.name.substr(2) : " -s " + option.name.substr(1);
      if (!option.value.empty()) text += takes_path(option) ? " -rF" : " -x";
      text += " -d " + shell_quote(option.help);
    }
    text += takes_branch(option) ? " -a '(__backhaul_branches)'\n" : "\n";
  }
  return text;
}

std::string fish_completion() {
  Globals globals;
  const std::vector<Command> commands = all_commands();
  Strings names;
  for (const auto& command : commands) names.push_back(command.name);
  std::string text = fmt::format(
      "function __backhaul_branches; {}; end\n"
      "function __backhaul_needs_command; not __fish_seen_subcommand_from {}; end\n"
      "complete -c backhaul -f\ncomplete -c git-backhaul -w backhaul\n{}",
      list_branches, join(names, " "), fish_options("", globals.options()));
  for (const auto& command : commands) {
    text += fmt::format("complete -c backhaul -n __backhaul_needs_command -a {} -d {}\n", command.name,
                        shell_quote(command.summary));
    text += fish_options(fmt::format(" -n '__fish_seen_subcommand_from {}'", command.name), command.options);
  }
  return text;
}

/// The options as `_arguments` takes them.
std::string zsh_options(const std::vector<Option>& options) {
  Strings specs;
  for (const auto& option : options) {
    const bool repeats = std::holds_alternative<Strings*>(option.target);
    const char* action = takes_branch(option) ? "_backhaul_branches" : takes_path(option) ? "_files" : " ";
    std::string spec = repeats ? "*" : "";
    if (is_named(option)) spec += fmt::format("{}[{}]", option.name, option.help);
    if (!is_named(option) || !option.value.empty())
      spec += fmt::format(":{}:{}", is_named(option) ? option.value : option.name, action);
    specs.push_back(shell_quote(spec));
  }
  return join(specs, " ");
}

/// Works both as a file in `fpath` and when it is sourced.
std::string zsh_completion() {
  Globals globals;
  Strings summaries;
  std::string cases;
  for (const auto& command : all_commands()) {
    summaries.push_back(shell_quote(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments $globals {} ;;\n", command.name, zsh_options(command.options));
  }
  return fmt::format(R"sh(#compdef backhaul git-backhaul
_backhaul_branches() {{ compadd -- ${{(f)"$({})"}}; }}
_backhaul() {{
  local context state state_descr line
  local -A opt_args
  local -a globals=({}) summaries=({})
  _arguments $globals ':command:{{_describe command summaries}}' '*:: :->rest' && return
  [[ $state == rest ]] || return
  case $line[1] in
{}  esac
}}
if (( $+compstate )); then _backhaul "$@"; else compdef _backhaul backhaul; fi
)sh",
                     list_branches, zsh_options(globals.options()), join(summaries, " "), cases);
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {"completion",
          "Print a shell's completion script",
          "source <(backhaul completion bash)",
          {{"SHELL", "", "bash, zsh or fish", shell.get(), true}},
          [shell](Invocation& invocation) {
            const std::map<std::string, std::string (*)()> scripts{
                {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
            if (!scripts.contains(*shell)) {
              throw Error(ErrorKind::usage, fmt::format("there is no completion for '{}'", *shell),
                          "Name bash, zsh or fish.");
            }
            invocation.console().print(scripts.at(*shell)());
            return 0;
          }};
}

}  // namespace backhaul::cli
