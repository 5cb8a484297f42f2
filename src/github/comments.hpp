#pragma once

#include "github/client.hpp"

namespace backhaul::github {

struct Comment {
  long id = 0;
  std::string body;
  std::string author;
  bool by_bot = false;
  bool by_insider = false;
};

/// GitHub's limit on the characters of a body or comment.
inline constexpr size_t max_body = 65536;

std::vector<Comment> list_comments(Client& client, long number);
/// Posts a comment exactly once, whatever fails on the way.
void post_comment(Client& client, long number, const std::string& body);
void edit_comment(Client& client, long id, const std::string& body);
void delete_comment(Client& client, long id);
/// The token's user. Apps and GITHUB_TOKEN have none.
std::optional<std::string> current_user(Client& client);
/// Whether someone may push. `author_association` will not do: it says who belongs to the organisation.
bool may_write(Client& client, const std::string& login);

}  // namespace backhaul::github
