"""The kinds of data that rules detect and entry points classify."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from masking.placeholders import DATA_CLASS
from masking.rule import CREDENTIAL
from rules.inventory.labels import plain, vocabulary
from rules.inventory.models.fields import line

BUILTIN = {
    "PHONE": _("Phone number"),
    "EMAIL": _("E-mail address"),
    "NAME": _("Personal name"),
    "ADDRESS": _("Postal address"),
    "BIRTH_DATE": _("Date of birth"),
    "ID_CARD": _("Resident ID number"),
    "PASSPORT": _("Passport number"),
    "SSN": _("Social Security number"),
    "GOVERNMENT_ID": _("Other government ID"),
    "BANK_CARD": _("Bank card number"),
    "IBAN": _("IBAN"),
    "BANK_ACCOUNT": _("Bank account number"),
    "ACCOUNT": _("Online account"),
    "IP": _("IP address"),
    "DEVICE_ID": _("Device identifier"),
    "PLATE": _("Number plate"),
    "PROJECT_NAME": _("Internal project name"),
    "LINK": _("Access link"),
    "ACCESS_CODE": _("Access code"),
    "EMBEDDED_FILE": _("File embedded in text"),
    CREDENTIAL: _("Credential"),
    "ATTACHMENT": _("Attachment"),
    "RAG_SNIPPET": _("RAG snippet"),
}
# For the built-in classes whose name alone doesn't say what they cover.
COVERAGE = {
    "BIRTH_DATE": _("A date that the text gives as someone's birthday. Other dates stay readable."),
    "GOVERNMENT_ID": _("Driving licences, and national numbers that have no class of their own."),
    "BANK_ACCOUNT": _("Account numbers that are neither a card number nor an IBAN."),
    "ACCOUNT": _("WeChat, QQ and shop accounts, user names, handles, profile links and home folders."),
    "DEVICE_ID": _("MAC addresses, IMEIs and vehicle identification numbers."),
    "LINK": _(
        "A link that grants access or identifies its holder: password reset, sign-in, unsubscribe, "
        "order status, meeting or signed file."
    ),
    "ACCESS_CODE": _(
        "Door, locker and pairing codes, gift-card secrets, licence keys, factory passwords and "
        "guest Wi-Fi passwords."
    ),
    "EMBEDDED_FILE": _("An attachment or inline image inside pasted mail, or a data: URI."),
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
    chinese_name = line(_("Chinese name"), 100, help_text=_("Shown in place of the name on Chinese screens."))

    class Meta:
        ordering = ["code"]
        verbose_name = _("data class")
        verbose_name_plural = _("data classes")

    def __str__(self) -> str:
        return f"{self.label} ({self.code})"

    def clean(self) -> None:
        """People choose a class by its name. With two of one name, they would protect the wrong one."""
        others = DataClass.objects.in_bulk()
        stored = others.pop(self.code, None)
        for field, other in self.clashes(words_for(others.values())).items():
            if stored is None or getattr(stored, field) != getattr(self, field):
                message = _("This already means %(other)s. Use that data class, or choose another name.")
                raise ValidationError({field: message % {"other": other}})

    def clashes(self, taken: Mapping[str, "DataClass"]) -> dict[str, "DataClass"]:
        """By field, the class that its word already means. `taken` comes from `words_for`."""
        words = {field: plain(getattr(self, field)) for field in ("name", "chinese_name", "code")}
        return {field: taken[word] for field, word in words.items() if word in taken}

    @property
    def label(self) -> str:
        if self.is_builtin:
            return str(BUILTIN[self.code])
        in_chinese = (get_language() or "").startswith("zh")
        return self.chinese_name if in_chinese and self.chinese_name else self.name

    @property
    def explanation(self) -> str:
        return self.description or str(COVERAGE.get(self.code, ""))

    @property
    def is_builtin(self) -> bool:
        return self.code in BUILTIN

    @property
    def is_fixed(self) -> bool:
        return self.code in FIXED

    @classmethod
    def names(cls) -> dict[str, str]:
        """Every class's name in the reader's language, by code."""
        return {each.code: each.label for each in cls.objects.all()}

    @classmethod
    def in_display_order(cls) -> list["DataClass"]:
        """Built-in classes, then people's own, then those that nobody can classify."""
        position = {code: index for index, code in enumerate(BUILTIN)}
        return sorted(cls.objects.all(), key=lambda c: (c.is_fixed, position.get(c.code, len(position))))


def words_for(classes: Iterable[DataClass]) -> dict[str, DataClass]:
    """Each class by its code and by its name in either language, all as plain words."""
    classes = sorted(classes, key=lambda each: each.is_builtin)  # A built-in class wins a shared name.
    words = vocabulary(lambda: [(word, each) for each in classes for word in (each.label, each.code)])
    return {word: each for word, each in words.items() if word}
