#include "git/commit.hpp"

#include "util/pattern.hpp"

namespace backhaul::git {
namespace {

/// git's rule: a last paragraph of trailers alone, or a quarter trailers if git wrote one of them.
bool ends_in_trailers(std::string_view message) {
  const size_t gap = message.rfind("\n\n");
  if (gap == std::string_view::npos) return false;
  static const Pattern trailer(R"(^[A-Za-z0-9-]+[ \t]*:)");
  int trailers = 0;
  int others = 0;
  bool by_git = false;
  for (const auto line : split_lines(message.substr(gap + 2))) {
    const bool generated =
        line.starts_with("Signed-off-by: ") || line.starts_with("(cherry picked from commit ");
    by_git = by_git || generated;
    if (generated || trailer.matches(line)) {
      ++trailers;
    } else if (!line.starts_with('#') && (trailers == 0 || (line[0] != ' ' && line[0] != '\t'))) {
      ++others;
    }
  }
  return trailers > 0 && (others == 0 || (by_git && trailers * 3 >= others));
}

}  // namespace

std::string add_trailer(std::string_view message, std::string_view line) {
  std::string text(message.substr(0, message.find_last_not_of(" \t\r\n") + 1));
  text += ends_in_trailers(text) ? "\n" : "\n\n";
  return text.append(line) + "\n";
}

Oid write_commit(const Repository& repo, const NewCommit& commit) {
  Call call{.args = {"commit-tree", commit.tree.hex(), "-p", commit.parent.hex()},
            .input = commit.message,
            .may_prompt = true};
  if (repo.config_flag("commit.gpgsign")) call.args.emplace_back("-S");
  static const Pattern identity(R"(^(.*?) ?<(.*)> (-?\d+ [-+]\d+))");
  if (const auto author = identity.find(commit.author)) {
    call.env["GIT_AUTHOR_NAME"] = (*author)[1].empty() ? (*author)[2] : (*author)[1];
    call.env["GIT_AUTHOR_EMAIL"] = (*author)[2];
    call.env["GIT_AUTHOR_DATE"] = "@" + std::string((*author)[3]);
  }
  if (commit.signoff) {
    const std::string user = repo.run({{"var", "GIT_COMMITTER_IDENT"}});
    const std::string line = "Signed-off-by: " + user.substr(0, user.rfind('>') + 1);
    if (!call.input.ends_with("\n" + line + "\n")) call.input = add_trailer(call.input, line);
  }
  return Oid(trim(repo.run(call)));
}

}  // namespace backhaul::git
