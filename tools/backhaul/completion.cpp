#include <fmt/core.h>

#include "arguments.hpp"
#include "commands.hpp"

namespace backhaul::cli {
namespace {

std::string flag_names(const std::vector<Option>& options) {
  Strings names;
  for (const auto& option : options) {
    if (option.name.starts_with('-')) names.push_back(option.name);
  }
  return join(names, " ");
}

/// Also completes `git backhaul`: git's own completion looks for a function of that name.
std::string bash_completion() {
  Globals globals;
  Strings names;
  std::string cases;
  for (const auto& command : all_commands()) {
    names.push_back(command.name);
    cases += fmt::format("    {}) offers='{}'; break ;;\n", command.name, flag_names(command.options));
  }
  return fmt::format(R"sh(_backhaul() {{
  local word offers='{}'
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
  --to) offers=$(git for-each-ref --format='%(refname:lstrip=2)' refs/heads 2>/dev/null
    git for-each-ref --format='%(refname:lstrip=3)' refs/remotes 2>/dev/null) ;;
  -C | --policy | --hand-off) return ;;
  *)
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do case $word in
{}    esac; done
    offers+=' {} --help'
    ;;
  esac
  # Not compgen -W, which would expand what a branch's name holds.
  COMPREPLY=()
  for word in $(printf '%s\n' "$offers"); do
    [[ $word != "${{COMP_WORDS[COMP_CWORD]}}"* ]] || COMPREPLY+=("$(printf %q "$word")")
  done
}}
_git_backhaul() {{ _backhaul; }}
complete -o default -F _backhaul backhaul
)sh",
                     join(names, " "), cases, flag_names(globals.options()));
}

std::string fish_options(const std::string& condition, const std::vector<Option>& options) {
  std::string text;
  for (const auto& option : options) {
    if (!option.name.starts_with('-')) continue;
    const bool is_long = option.name.starts_with("--");
    text += fmt::format("complete -c backhaul{} -{} {}{} -d {}\n", condition, is_long ? 'l' : 's',
                        option.name.substr(is_long ? 2 : 1), option.value.empty() ? "" : " -r",
                        shell_quote(option.help));
  }
  return text;
}

std::string fish_completion() {
  Globals globals;
  std::string text = fish_options("", globals.options());
  for (const auto& command : all_commands()) {
    text += fmt::format("complete -c backhaul -f -n __fish_use_subcommand -a {} -d {}\n", command.name,
                        shell_quote(command.summary));
    text += fish_options(fmt::format(" -n '__fish_seen_subcommand_from {}'", command.name), command.options);
  }
  return text;
}

std::string zsh_completion() {
  Strings summaries;
  std::string cases;
  Globals globals;
  for (const auto& command : all_commands()) {
    summaries.push_back(shell_quote(command.name + ":" + command.summary));
    cases += fmt::format("  {}) compadd -- {} {}; _files; return ;;\n", command.name,
                         flag_names(command.options), flag_names(globals.options()));
  }
  return fmt::format(
      "#compdef backhaul\nlocal word\nlocal -a offers=({})\nfor word in ${{words[2,CURRENT-1]}}; do case "
      "$word in\n"
      "{}esac; done\n_describe command offers\n",
      join(summaries, " "), cases);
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
