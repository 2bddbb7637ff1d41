"""Users and groups: Django's own pages, with every change in the change log, and roles in words."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from rules.common import changelog, roles
from rules.common.logged_admin import LoggedAdmin

# Their permissions open no page.
_HIDDEN_APPS = ["admin", "axes", "contenttypes", "otp_static", "otp_totp", "sessions"]
_STOCK_PERMISSIONS = {
    "view": _("Can view: %(things)s"),
    "add": _("Can add: %(things)s"),
    "change": _("Can change: %(things)s"),
    "delete": _("Can delete: %(things)s"),
}
# Django stores a permission's name in English. These are this app's, for the translation catalogue.
gettext_noop("Can approve and reject rule versions")
gettext_noop("Can choose the owner of a rule")
gettext_noop("Can delete the samples of any rule")
gettext_noop("Can publish and roll back releases")
# Django's own Chinese lacks these.
gettext_noop("After you’ve created a user, you’ll be able to edit more user options.")
gettext_noop(
    "Whether the user will be able to authenticate using a password or not. If disabled, they may still be "
    "able to authenticate using other backends, such as Single Sign-On or LDAP."
)


def permission_in_words(permission: Permission) -> str:
    model = permission.content_type.model_class()
    if model is None:
        return permission.name
    verb, _underscore, subject = permission.codename.partition("_")
    if verb in _STOCK_PERMISSIONS and subject == model._meta.model_name:
        name = _STOCK_PERMISSIONS[verb] % {"things": model._meta.verbose_name_plural}
    else:
        name = gettext(permission.name)
    return f"{model._meta.app_config.verbose_name} | {name}"


def _code(permission: Permission) -> str:
    return f"{permission.content_type.app_label}.{permission.codename}"


def _explain(key: str, value: Any) -> tuple[object, object] | None:
    if key == "groups":
        return _("Roles"), ", ".join(map(roles.label, value or ()))
    if key in ("permissions", "user_permissions"):
        words = {_code(each): permission_in_words(each) for each in Permission.objects.select_related()}
        return _("Permissions"), "\n".join(words.get(code, code) for code in value or ())
    return None


changelog.explain(User, _explain)
changelog.explain(Group, _explain)


class _GrantingAdmin(LoggedAdmin):
    filter_horizontal = ()

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if not db_field.many_to_many:
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        field = db_field.formfield(widget=forms.CheckboxSelectMultiple({"class": "radiolist ticks"}))
        if db_field.related_model is Permission:
            offered = Permission.objects.exclude(content_type__app_label__in=_HIDDEN_APPS)
            field.queryset = offered.select_related("content_type")
            field.label_from_instance = permission_in_words
        else:
            field.label, field.help_text = _("Roles"), _("A role also gives access to these pages.")
            field.label_from_instance = lambda group: roles.label(group.name)
        return field

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list each row that ties a person, a role and a permission together."""
        _listed, _counts, forbidden, protected = super().get_deleted_objects(objs, request)
        return [roles.label(str(obj)) for obj in objs], {}, forbidden, protected

    def logged_value(self, name: str, value: Any) -> Any:
        return (
            sorted(map(_code, value)) if name.endswith("permissions") else super().logged_value(name, value)
        )


class RoleFilter(admin.RelatedFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = _("role")
        self.lookup_choices = [(key, roles.label(str(name))) for key, name in self.lookup_choices]


admin.site.unregister([User, Group])


@admin.register(User)
class PersonAdmin(_GrantingAdmin, UserAdmin):
    list_display = ["username", "email", "role_names", "standing"]
    list_filter = [("groups", RoleFilter), "is_superuser", "is_active"]
    readonly_fields = ["last_login", "date_joined"]
    add_fieldsets = [*UserAdmin.add_fieldsets, (None, {"fields": ["email", "groups"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    @admin.display(description=_("Roles"))
    def role_names(self, user: User) -> str:
        return ", ".join(roles.label(group.name) for group in user.groups.all())

    @admin.display(description=_("status"))
    def standing(self, user: User) -> object:
        if not (user.is_active and user.is_staff):
            return _("Can't sign in")
        return _("Administrator") if user.is_superuser else _("Can sign in")

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if isinstance(response, TemplateResponse) and response.context_data:
            # Django's warning is part of a help text that can't be translated.
            if choice := response.context_data["form"].fields.get("usable_password"):
                choice.help_text = _(
                    "Without it, the current password is lost, and only single sign-on works."
                )
        elif response.status_code == 302 and response["Location"] != request.get_full_path():
            changelog.record(request.user, User.objects.get(pk=id), gettext_noop("password set"))
        return response

    def logged_on_deletion(self, obj: Any) -> dict[str, Any]:
        return {"groups": sorted(Group.objects.filter(user=obj).values_list("name", flat=True))}


@dataclass(frozen=True)
class _InWords:
    """Stands in for a group in Django's templates, which would print its stored name."""

    pk: int
    name: str

    def __str__(self) -> str:
        return roles.label(self.name)


@admin.register(Group)
class RoleAdmin(_GrantingAdmin, GroupAdmin):
    list_display = ["role_name"]

    @admin.display(description=capfirst(_("role")), ordering="name")
    def role_name(self, group: Group) -> str:
        return roles.label(group.name)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if group := context["original"]:
            context["original"] = context["subtitle"] = _InWords(group.pk, group.name)
        return super().render_change_form(request, context, *args, **kwargs)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> Any:
        group = context["object"]
        return super().render_delete_form(request, context | {"object": _InWords(group.pk, group.name)})

    def logged_on_deletion(self, obj: Any) -> dict[str, Any]:
        return {
            "permissions": self.logged_value("permissions", Permission.objects.filter(group=obj)),
            gettext_noop("members"): self.logged_value("members", User.objects.filter(groups=obj)),
        }
