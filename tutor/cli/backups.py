"""`backup` and `restore`."""

from pathlib import Path

import click

from tutor import settings
from tutor.cli import problems
from tutor.cli.installation import opened_database, plain_refusals


@click.command()
@click.argument("file", type=problems.NEW_FILE)
def backup(file: Path) -> None:
    """Save the whole database in FILE, as it is at one moment. The server may be running."""
    # The other commands start faster without SQLAlchemy.
    from tutor.store.backups import BackupError, back_up
    from tutor.store.installation import SQLITE_FILE, find_database

    home = settings.data_home()
    if not settings.database_url() and not (home / SQLITE_FILE).exists():
        raise click.ClickException(f"There is nothing to back up in {home}.")
    with plain_refusals():
        database = find_database(home)
        try:
            with database.explaining_failure():
                count = back_up(database, home, file)
        except BackupError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from None
        finally:
            database.engine.dispose()
    click.echo(f"Saved {count:,} rows from {database.name} in {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Erase everything that the database holds now.")
def restore(file: Path, *, overwrite: bool) -> None:
    """Fill the database from a backup. Stop every server and worker first."""
    from tutor.store import backups

    with opened_database() as database:
        try:
            count = backups.restore(file, database, overwrite=overwrite)
        except backups.NotEmpty as error:
            raise click.ClickException(f"{error} To erase it and restore the backup, add --overwrite.") from None
        except backups.BackupError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            raise click.ClickException(f"{file} cannot be unpacked: {error.strerror}.") from None
    click.echo(f"Restored {count:,} rows to {database.name}. Restart any server or worker that is still running.")
