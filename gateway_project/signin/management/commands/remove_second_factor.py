from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from gateway_project.signin import second_factor


class Command(BaseCommand):
    help = "Removes an account's authenticator and recovery codes, when nobody can do that in the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None or second_factor.authenticator_of(user) is None:
            raise CommandError("No account of that name has a second factor.")
        second_factor.remove(None, user, "manage.py remove_second_factor")
        self.stdout.write(f"{username} now signs in with the password alone.")
