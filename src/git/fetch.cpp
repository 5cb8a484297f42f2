#include "git/fetch.hpp"

#include <fmt/format.h>

namespace backhaul::git {

Fetch::Fetch(const Repository& repo, const Request& request, const std::function<void(const Call&)>& run)
    : guard_(repo) {
  // One pack, never loose objects: an interrupted fetch then leaves no commit without its files.
  Call call{.args = {"-c", "fetch.unpackLimit=1", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                     "--recurse-submodules=no", "--no-auto-gc", "--no-prune", "--refmap=", "--stdin"},
            .input = join(request.wanted, "\n") + "\n"};
  if (repo.is_shallow()) call.args.push_back(fmt::format("--depth={}", request.depth));
  if (request.known)
    append(call.args, {"--negotiation-tip=refs/*", "--negotiation-tip=" + request.known->hex()});
  append(call.args, request.flags);
  // git would compress the copy of each delta's base that it adds to the pack, and there can be thousands.
  call.args.insert(call.args.begin(), {"-c", "core.looseCompression=0"});
  append(call.args, {"--", request.remote});
  running_ = std::async(std::launch::async, run, call);
}

Fetch::~Fetch() {
  try {
    if (running_.valid()) finish();
  } catch (...) {
    // Nobody needed it.
  }
}

void Fetch::finish() {
  // git may have cut the history before it failed, or before the run was interrupted.
  running_.wait();
  guard_.keep_history();
  running_.get();
}

}  // namespace backhaul::git
