"""The screens of the rules app. Importing a module registers its pages."""

from rules.admin import bench, change, home, people, release, reviewed, rule, version  # noqa: F401
