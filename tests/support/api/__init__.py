"""The endpoints, one module for each area of GitHub's API. Importing a module registers its routes."""

from . import actions, checks, git_data, graphql, issues, pulls, releases, repos
from .routing import answer

__all__ = ["actions", "answer", "checks", "git_data", "graphql", "issues", "pulls", "releases", "repos"]
