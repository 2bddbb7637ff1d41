from rules.inventory.models.data_class import DataClass
from rules.inventory.models.entry_point import Classification, EntryPoint, SourceField
from rules.inventory.models.review import Proposal, SignOff

__all__ = ["Classification", "DataClass", "EntryPoint", "Proposal", "SignOff", "SourceField"]
