"""A base for the records that nobody may edit: releases, and the change log."""

from typing import Any, NoReturn

from django.db import models


class Immutable(Exception):
    """Code tried to rewrite a record that others rely on."""


class PermanentQuerySet(models.QuerySet):
    def update(self, **kwargs: Any) -> NoReturn:
        raise Immutable(self.model.__name__)

    def delete(self) -> NoReturn:
        raise Immutable(self.model.__name__)


class Permanent(models.Model):
    """Rows are added, and never changed or deleted."""

    objects = PermanentQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise Immutable(type(self).__name__)
        kwargs["force_insert"] = True
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Immutable(type(self).__name__)
