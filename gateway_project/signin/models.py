from django.conf import settings
from django.db import models


class SingleSignOnLink(models.Model):
    """Ties an account to one person at the identity provider. Names and e-mail addresses can change hands."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="single_sign_on")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint("issuer", "subject", name="signin_one_account_for_a_subject")]

    def __str__(self) -> str:
        return str(self.user)
