#include "github/comments.hpp"

#include <fmt/format.h>

#include "github/pulls.hpp"
#include "github/reading.hpp"

namespace backhaul::github {

std::vector<Comment> list_comments(Client& client, long number) {
  return get_all(client, fmt::format("issues/{}/comments", number), [](const Json& json) {
    const std::string author = field(json, "/user/login");
    return Comment{json.at("id").get<long>(), field(json, "/body"), author, author.ends_with("[bot]"),
                   is_insider(json)};
  });
}

void post_comment(Client& client, long number, const std::string& body) {
  const auto posted = [&] {
    const auto comments = list_comments(client, number);
    return std::any_of(comments.begin(), comments.end(),
                       [&](const Comment& comment) { return trim(comment.body) == trim(body); });
  };
  client.send({.method = "POST",
               .path = fmt::format("issues/{}/comments", number),
               .body = dump({{"body", body}}),
               .took_effect = posted});
}

void edit_comment(Client& client, long id, const std::string& body) {
  client.send({"PATCH", fmt::format("issues/comments/{}", id), dump({{"body", body}})});
}

void delete_comment(Client& client, long id) {
  try {
    client.send({"DELETE", fmt::format("issues/comments/{}", id)});
  } catch (const Refusal& refusal) {
    if (refusal.status() != 404) throw;
  }
}

std::optional<std::string> current_user(Client& client) {
  try {
    return get_one(client, "/user", [](const Json& json) { return json.at("login").get<std::string>(); });
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

bool may_write(Client& client, const std::string& login) {
  std::string permission;
  client.find(fmt::format("collaborators/{}/permission", url_encode(login)),
              [&](const Json& json) { permission = field(json, "/permission"); });
  return has(Strings{"admin", "maintain", "write"}, permission);
}

}  // namespace backhaul::github
