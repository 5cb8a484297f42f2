# For Gitea and Forgejo: one job that picks, runs the policy's steps and opens the backport.
name: Backport

on:
  push:
    # The source branch, then the release branches.
    branches: [main, 'release/**']
  # The check before the merge, labels added after it, and merges that start no push run.
  # Only merged code ever runs.
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, closed]
  issue_comment:
    types: [created]
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:
    inputs:
      pr:
        description: Pull request to backport; empty for all that is owed
        type: string
      to:
        description: Branches, separated by spaces; empty for those of its labels
        type: string

jobs:
  backport:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/backport')
    # A label of one of your runners. Its image needs Debian 12, Ubuntu 24.04 or later.
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/backhaul@v0.2.0
