from rules.admin import bench, change, home, release, rule, version

__all__ = ["bench", "change", "home", "release", "rule", "version"]
