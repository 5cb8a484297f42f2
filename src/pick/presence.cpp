#include "pick/presence.hpp"

#include <fmt/core.h>

namespace backhaul::pick {

std::string origin_line(const git::Oid& commit) {
  return fmt::format("(cherry picked from commit {})", commit.hex());
}

git::Oids origins_in(std::string_view message) {
  static const Pattern line(R"(\(cherry picked from commit ([0-9a-f]{40})\))");
  git::Oids origins;
  for (const auto& found : line.find_all(message)) origins.emplace_back(found[1]);
  return origins;
}

std::optional<git::Oid> find_holder(const Context& context, const git::Oid& tip, const git::Commit& commit) {
  if (context.repo.is_shallow()) context.origin.connect({tip, commit.id});
  // Nothing older than the commit can hold it; a day's grace covers wrong clocks.
  const int64_t since = std::max<int64_t>(std::min(commit.author_time, commit.commit_time) - 86400, 0);
  const std::string log = context.repo.run({{"log", "-z", "--topo-order", "--reverse", "--format=%H%B",
                                             fmt::format("--max-age={}", since), tip.hex(), "--"}});
  std::optional<std::string> holder;
  std::string subject;
  for (const auto& record : split(log, '\0')) {
    const std::string id = record.substr(0, 40);
    const std::string_view message = std::string_view(record).substr(40);
    const bool reverts = holder && (contains(message, "This reverts commit " + *holder) ||
                                    message.starts_with("Revert \"" + subject));
    if (reverts || contains(message, "This reverts commit " + commit.id.hex())) {
      holder.reset();
    } else if (id == commit.id.hex() || contains(message, origin_line(commit.id))) {
      holder = id;
      subject = first_line(message.substr(0, message.find(" (#")));
    }
  }
  return holder ? std::optional(git::Oid(*holder)) : std::nullopt;
}

bool history_has(const Context& context, const git::Commit& commit) {
  return find_holder(context, context.base, commit).has_value();
}

}  // namespace backhaul::pick
