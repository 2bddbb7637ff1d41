"""One request's mapping. It has no way out but `value`: no repr, no pickle, no copy."""

from typing import NoReturn

from masking.placeholders import placeholder_for, random_ids


class Vault:
    __slots__ = ("__weakref__", "_ids", "_placeholders", "_values")

    def __init__(self) -> None:
        self._placeholders: dict[tuple[str, str], str] = {}
        self._values: dict[str, str] = {}
        self._ids = random_ids()

    def placeholder(self, data_class: str, key: str, spelling: str) -> str:
        """Spellings that share a key share a placeholder, which restores to the first of them."""
        placeholder = self._placeholders.get((data_class, key))
        if placeholder is None:
            placeholder = self._placeholders[data_class, key] = placeholder_for(data_class, next(self._ids))
            self._values[placeholder] = spelling
        return placeholder

    def seal(self) -> None:
        """Frees what only masking needs."""
        self._placeholders.clear()

    def value(self, placeholder: str) -> str | None:
        return self._values.get(placeholder)

    def placeholders(self) -> list[str]:
        return list(self._values)

    def clear(self) -> None:
        self.seal()
        self._values.clear()

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return "<Vault>"

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("A vault can't be pickled or copied.")
