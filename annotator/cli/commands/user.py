import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.actors import Role
from annotator.cli.terminal import warn
from cdc_core.tables import Table

if TYPE_CHECKING:
    from annotator.store.project import Project

ROLES = click.Choice(Role, case_sensitive=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _project() -> "Project":
    from annotator.store.project import Project

    context = click.get_current_context()
    folder: Path = context.obj
    return context.with_resource(Project(folder))


def _new_password() -> str:
    """Never an argument, which other users of the machine could read."""
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def _show(columns: list[str], rows: list[list[str]], as_json: bool, if_empty: str) -> None:
    if as_json:
        click.echo(json.dumps([dict(zip(columns, row, strict=True)) for row in rows]))
    elif rows:
        click.echo(Table("", columns, rows).to_text())
    else:
        click.echo(if_empty, err=True)


@click.group()
def command() -> None:
    """Manage accounts and API tokens. Changes hold at once, also while serving."""


@command.command()
@click.argument("name")
@click.option("--role", type=ROLES, help="By default admin for the first account, then annotator.")
def add(name: str, role: Role | None) -> None:
    """Add an account. The first one turns signing in on.

    The password is asked for, or read from standard input.
    """
    from annotator.accounts.users import add_user

    actor = add_user(_project(), name, _new_password(), role)
    click.echo(f"Added {actor.name} as {actor.role.name.lower()}.")


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts."""
    from annotator.accounts.users import list_users

    rows = [[user.name, user.role.name.lower()] for user in list_users(_project())]
    _show(["name", "role"], rows, as_json, "No accounts yet. Add one with `namesake user add NAME`.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account and its tokens. Its decisions stay, under its name."""
    from annotator.accounts.users import has_accounts, remove_user

    project = _project()
    remove_user(project, name)
    click.echo(f"Removed {name}.")
    if not has_accounts(project):
        warn("That was the last account. The project is now open without signing in, on this machine only.")


@command.command()
@click.argument("name")
def passwd(name: str) -> None:
    """Set an account's password, and sign it out of every browser."""
    from annotator.accounts.users import set_password

    set_password(_project(), name, _new_password())
    click.echo(f"Changed the password of {name}.")


@command.command("role")
@click.argument("name")
@click.argument("role", type=ROLES)
def role_(name: str, role: Role) -> None:
    """Change an account's role."""
    from annotator.accounts.users import set_role

    set_role(_project(), name, role)
    click.echo(f"{name} now has the {role.name.lower()} role.")


@command.group()
def token() -> None:
    """Manage API tokens, which act as their account."""


@token.command("add")
@click.argument("name")
@click.option("--label", default="", help="What the token is for.")
def add_token(name: str, label: str) -> None:
    """Print a new token for an account. It cannot be shown again."""
    from annotator.accounts.tokens import create_token

    click.echo(create_token(_project(), name, label))


@token.command("list")
@click.argument("name", required=False)
@json_option
def list_tokens(name: str | None, as_json: bool) -> None:
    """List the tokens of one account, or of all."""
    from annotator.accounts import tokens

    rows = [
        [each.id, each.account, each.label, datetime.fromtimestamp(each.created, UTC).date().isoformat()]
        for each in tokens.list_tokens(_project(), name)
    ]
    _show(["id", "account", "label", "created"], rows, as_json, "No tokens.")


@token.command()
@click.argument("token_id", metavar="ID")
def revoke(token_id: str) -> None:
    """Revoke a token, by the id that `list` shows."""
    from annotator.accounts.tokens import revoke_token

    revoke_token(_project(), token_id)
    click.echo(f"Revoked {token_id}.")
