from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from masking.placeholders import DATA_CLASS
from masking.rule import CREDENTIAL
from rules.inventory.models.fields import line

BUILTIN = {
    "PHONE": _("Phone number"),
    "EMAIL": _("E-mail address"),
    "NAME": _("Personal name"),
    "ADDRESS": _("Postal address"),
    "ID_CARD": _("Resident ID number"),
    "PASSPORT": _("Passport number"),
    "SSN": _("Social Security number"),
    "BANK_CARD": _("Bank card number"),
    "IBAN": _("IBAN"),
    "IP": _("IP address"),
    "PLATE": _("Number plate"),
    "PROJECT_NAME": _("Internal project name"),
    CREDENTIAL: _("Credential"),
    "ATTACHMENT": _("Attachment"),
    "RAG_SNIPPET": _("RAG snippet"),
}
REFUSED_BY_PROTOCOL = frozenset({"ATTACHMENT", "RAG_SNIPPET"})
FIXED = REFUSED_BY_PROTOCOL | {CREDENTIAL}


class DataClass(models.Model):
    code = models.CharField(
        _("code"),
        primary_key=True,
        max_length=32,
        validators=[
            RegexValidator(
                rf"\A(?:{DATA_CLASS.pattern})\Z",
                _("Use capital letters, digits and underscores, starting with a letter: MEMBER_ID."),
            )
        ],
        help_text=_("Such as MEMBER_ID. The model sees it in each placeholder. It can't be changed later."),
    )
    name = line(_("name"), 100, blank=False)
    description = line(_("description"), 500)

    class Meta:
        ordering = ["code"]
        verbose_name = _("data class")
        verbose_name_plural = _("data classes")

    def __str__(self) -> str:
        return f"{self.label} ({self.code})"

    @property
    def label(self) -> str:
        return str(BUILTIN.get(self.code, self.name))

    @property
    def is_builtin(self) -> bool:
        return self.code in BUILTIN

    @property
    def is_fixed(self) -> bool:
        return self.code in FIXED

    @classmethod
    def in_display_order(cls) -> list["DataClass"]:
        """Built-in classes, then people's own, then those that nobody can classify."""
        position = {code: index for index, code in enumerate(BUILTIN)}
        return sorted(cls.objects.all(), key=lambda c: (c.is_fixed, position.get(c.code, len(position))))
