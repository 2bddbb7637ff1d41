from rules.inventory.admin import data_classes, entry_points, home, proposals, records

__all__ = ["data_classes", "entry_points", "home", "proposals", "records"]
