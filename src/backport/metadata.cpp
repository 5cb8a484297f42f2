#include "backport/metadata.hpp"

#include "forge/failure.hpp"
#include "model/backport.hpp"

namespace backhaul::backport {
namespace {

/// All but the past reviewers, which take a request.
forge::Metadata metadata_for(const policy::Policy& policy, const Changes& sources) {
  const policy::PullRequestOptions& options = policy.pull_request;
  forge::Metadata metadata{options.labels, options.assignees, options.reviewers, options.team_reviewers};
  for (const auto& source : pulls_of(sources)) {
    for (const auto& label : source.labels) {
      if (options.copy_labels && options.copy_labels->matches(label) && policy.targets_of(label).empty())
        add_ignoring_case(metadata.labels, {label});
    }
    if (options.copy_assignees) add_ignoring_case(metadata.assignees, source.assignees);
    if (options.assign_author) add_ignoring_case(metadata.assignees, {source.author});
    if (options.copy_reviewers || options.copy_past_reviewers)
      add_ignoring_case(metadata.reviewers, source.reviewers);
    if (options.copy_reviewers) add_ignoring_case(metadata.team_reviewers, source.team_reviewers);
    if (options.request_author) add_ignoring_case(metadata.reviewers, {source.author});
    // A milestone's number means nothing in another repository.
    if (options.copy_milestone && !metadata.milestone && policy.downstream_repo.empty())
      metadata.milestone = source.milestone;
  }
  return metadata;
}

bool is_unfinished(const std::optional<Marker>& marker) {
  return marker && (marker->needs_metadata || marker->auto_merge);
}

}  // namespace

bool has_metadata(const policy::Policy& policy, const Changes& sources) {
  return policy.pull_request.copy_past_reviewers || !metadata_for(policy, sources).empty();
}

Strings finish_pull(forge::Forge& forge, const policy::Policy& policy, const Changes& sources,
                    const PullRequest& pull) {
  Strings warnings;
  auto marker = read_marker(pull.body);
  if (!is_unfinished(marker)) return warnings;
  const policy::PullRequestOptions& wanted = policy.pull_request;
  if (marker->auto_merge && wanted.auto_merge != policy::AutoMerge::off) {
    warn_on_error(warnings, "turn on auto-merge", [&] {
      if (!forge.downstream().has_auto_merge(pull))
        forge.downstream().enable_auto_merge(pull, wanted.auto_merge, marker->head);
    });
  }
  warn_on_error(warnings, "copy the metadata", [&] {
    forge::Metadata metadata;
    if (marker->needs_metadata) {
      metadata = metadata_for(policy, sources);
      for (const auto& source : pulls_of(wanted.copy_past_reviewers ? sources : Changes()))
        add_ignoring_case(metadata.reviewers, forge.list_past_reviewers(source.number));
      if (marker->needs_review) add_ignoring_case(metadata.labels, {wanted.review_label});
    }
    if (metadata.empty() && !marker->auto_merge) return;
    marker->needs_metadata = marker->auto_merge = false;
    append(warnings, forge.downstream().add_metadata(pull, metadata, with_marker(pull.body, *marker)));
  });
  return warnings;
}

Strings end_stale_auto_merge(forge::Forge& forge, const policy::Policy& policy, const PullRequest& pull) {
  const auto marker = read_marker(pull.body);
  if (marker && pull.head_commit != marker->head &&
      policy.pull_request.auto_merge != policy::AutoMerge::off &&
      !policy.branch(marker->target).steps.verify.empty() && forge.downstream().has_auto_merge(pull)) {
    forge.downstream().disable_auto_merge(pull);
    return {"auto-merge was turned off, because the branch has changed since it was tested"};
  }
  return {};
}

Strings finish_interrupted(forge::Forge& forge, const policy::Policy& policy, const Changes& sources,
                           const PullRequest& pull) {
  Strings warnings = end_stale_auto_merge(forge, policy, pull);
  if (!warnings.empty() || !is_unfinished(read_marker(pull.body))) return warnings;
  return finish_pull(forge, policy, sources, forge.downstream().get_pull(pull.number));
}

}  // namespace backhaul::backport
