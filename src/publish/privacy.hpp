#pragma once

#include <functional>
#include <set>

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/result.hpp"
#include "publish/writes.hpp"
#include "util/secrets.hpp"

namespace backhaul::publish {

/// Knows what must not leave: secrets, unpublished commits, and the text of a private downstream repository.
class Privacy {
public:
  /// `forge` gives null offline.
  Privacy(git::Clone& clone, const policy::Policy& policy, std::function<forge::Forge*()> forge,
          Secrets secrets)
      : clone_(clone), policy_(policy), forge_(std::move(forge)), secrets_(std::move(secrets)) {}

  /// `write` with the secrets in its texts masked. Refuses commits that hold a secret or an unpublished
  /// change.
  Write filtered(Write write);

  /// The abbreviated ids of those that the remote does not have. They may be under embargo.
  Strings unpublished_among(const Changes& changes);
  /// Throws unless there is none.
  void require_published(const Changes& changes);

  bool has_private_downstream();
  /// What may be said of a result in the source's repository: of a private downstream one, only the outcome.
  Result for_source_repository(const Result& result);

private:
  bool is_published(const git::Oid& commit);
  void require_no_secret(const PushBranch& push) const;

  git::Clone& clone_;
  const policy::Policy& policy_;
  std::function<forge::Forge*()> forge_;
  Secrets secrets_;
  std::set<git::Oid> published_;
};

}  // namespace backhaul::publish
